# For --sdm conda. analysis.post-deploy.sh installs the packages, at the versions of requirements.txt.
name: rearing-analysis
channels: [conda-forge]
dependencies: [python=3.11, pip]
