from rearing.cli import main

main()
