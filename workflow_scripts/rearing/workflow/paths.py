"""The Snakefile of a project that release b59f5f5 laid out imports this first."""

from pathlib import Path

raise SystemExit(
    f"Error: this folder has the rules of an older rearing. Run `rearing init {Path.cwd()} --upgrade`.\n"
    "`rearing init DIR --upgrade` keeps your config, files and results, and nothing is trained again."
)
