"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# What a project has a copy of. The rules and their environments stay with the package.
FINDINGS = "findings.txt"  # beside a paper: a line for each study, which `./run` ends with
PARTS = ("Snakefile", "config.yaml", "profiles", "resources", "studies")


def shipped() -> Path:
    """Package data in an installed wheel, and the checkout in an editable install."""
    return PACKAGE / "layout" if (PACKAGE / "layout" / "Snakefile").exists() else PACKAGE.parents[1]


def is_shipped_study(name: str) -> bool:
    return (shipped() / "studies" / name / "study.yaml").exists()


def resource(name: str) -> Path:
    """A file of resources/: the working folder's own if it has one, and otherwise the one that was shipped."""
    local = Path("resources") / name
    return local if local.exists() else shipped() / "resources" / name
