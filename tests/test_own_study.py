"""A user's study in a folder: what `rearing new` lays out, with code and figures of its own."""

import io
import re
import tokenize

import pandas as pd
import pytest
import yaml

from helpers import ROOT, run
from rearing.errors import RearingError
from rearing.report.citations import Bibliography
from rearing.settings import read_yaml
from rearing.workflow.project import lay_out, new_study
from rearing.workflow.start import prepare

ANALYSIS = """
import pandas as pd
from rearing.study.data import Results

def analyse(data):
    totals = {model.label: model.scores("demonstratives", True)["surprisal"].sum() for model in data.models}
    return Results({"totals": pd.DataFrame(totals.items(), columns=["model", "bits"])}, {"models": len(totals)})
"""
FIGURES = """
from rearing.report.style import panels

def draw(tables):
    figure, ((axes,),) = panels(1, 1)
    axes.bar(tables["totals"]["model"], tables["totals"]["bits"])
    yield "totals", figure
"""


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    new_study("mine")
    return tmp_path


@pytest.mark.long
def test_a_new_study_runs_as_it_stands_and_takes_code_of_its_own(folder, pipeline):
    study, results, options = (
        folder / "studies/mine",
        folder / "results/demo",
        ("--config", "run=mine", f"parser={pipeline}"),
    )
    run(folder, "snakemake", *options)
    claims = pd.read_csv(results / "claims.csv")
    assert list(zip(claims["study"], claims["claim"], strict=True)) == [("mine", 1), ("mine", 2), ("mine", 3)]
    assert ((claims["low"] < claims["estimate"]) & (claims["estimate"] < claims["high"])).all()
    # A verdict follows from its interval and the margin of 0.5 bits. Holm's correction or a check can only withhold it.
    for claim in claims.itertuples():
        near, far = max(claim.low, -claim.high), max(-claim.low, claim.high)
        holds, fails = (far < 0.5, near > 0.5) if claim.claim == 3 else (claim.low > 0, claim.high < 0.5)
        assert claim.unchecked in ("supported" if holds else "contradicted" if fails else "", "inconclusive")
        assert claim.verdict in (claim.unchecked, "inconclusive", "not learned")

    def preference(run_id):
        scores = pd.concat(
            pd.read_parquet(path) for path in results.glob(f"measurements/scores/{run_id}.seed?/*.parquet")
        )
        means = scores.query("bos and region == 'noun'").groupby("condition")["surprisal"].mean()
        return means["those_singular"] - means["those_plural"]

    unedited, edited = preference("mine_network"), preference("mine_network.mine_no_those")
    assert list(claims["estimate"][:2]) == pytest.approx([unedited, unedited - edited], abs=1e-6)
    page = (results / "paper.html").read_text()
    assert "Misra and Mahowald (2024)" in page
    assert "Kanishka Misra and Kyle Mahowald (2024). <em>Language Models Learn" in page

    (study / "analysis.py").write_text(ANALYSIS)
    (study / "figures.py").write_text(FIGURES)
    with (study / "study.yaml").open("a") as file:
        file.write("tables: [totals]\nfigures: {totals: All the bits.}\n")
    assert "train_model" not in run(folder, "snakemake", *options)
    assert "<figcaption>All the bits.</figcaption>" in (results / "paper.html").read_text()
    assert pd.read_csv(results / "tables/mine_totals.csv")["model"].item() == "small Qwen3"

    change(study / "claims.yaml", "tests: [these]", "tests: [thees]")
    printed = run(folder, "snakemake", *options, succeeds=False)
    assert "studies/mine/claims.yaml: claim 3: there is no test 'thees'. Did you mean 'these'?" in printed


def test_two_studies_may_each_have_a_suite_of_one_name(folder):
    new_study("other")
    config = read_yaml(folder / "config.yaml") | {"run": ["mine", "other"]}
    assert list(prepare(config).experiment.suites.files) == ["demonstratives"]
    change(folder / "studies/other/suites/demonstratives.csv", "laws,law", "rules,rule")
    suites = prepare(config).experiment.suites
    assert [str(suites.of_study(name)["demonstratives"].parent) for name in ("mine", "other")] == [
        "studies/mine/suites",
        "studies/other/suites",
    ]
    assert len(suites.files) == 2


def test_two_studies_cannot_give_one_name_to_two_edits(folder):
    new_study("other")
    change(folder / "studies/other/study.yaml", "other_no_those", "mine_no_those")
    with pytest.raises(
        RearingError, match=r"mine/study.yaml and .*other/study.yaml define edits.mine_no_those differently"
    ):
        prepare(read_yaml(folder / "config.yaml"))


@pytest.mark.parametrize(
    ("name", "message"), [("mine", "already exists"), ("paper", "name of its own"), ("../a", "name of its own")]
)
def test_new_overwrites_nothing_and_needs_a_name(folder, name, message):
    with pytest.raises(RearingError, match=message):
        new_study(name)


def test_citations(tmp_path):
    (file := tmp_path / "references.bib").write_text(
        r"@article{a, author={M{\"u}ller, Ana and van der Berg, Jo and Li, Bo}, title={On *{CP}s*},"
        "year=2001, journal={Syntax}}"
        "@book{b, author={Ode, Al}, title={Why?}, year=1999} @book{c, author={No, One}, title={Uncited}, year=1}"
    )
    bibliography = Bibliography()
    cited = bibliography.cite(r"See [@a; @b], Ode [-@b], and \[@c\].", file, "section.md")
    assert re.sub(r"\\(?=[^][])", "", cited) == r"See (Müller et al. 2001; Ode 1999), Ode (1999), and \[@c\]."
    assert bibliography.references.splitlines() == [
        r"- Ana Müller\, Jo van der Berg and Bo Li (2001). *On \*CPs\*\.* Syntax.",
        r"- Al Ode (1999). *Why\?*",
    ]
    with pytest.raises(RearingError, match=r"section\.md: there is no entry of references\.bib called 'd'"):
        bibliography.cite("[@d]", file, "section.md")


def test_the_readmes_study_is_the_demonstration():
    shown = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1])
    shipped = yaml.safe_load((ROOT / "studies/demonstration/study.yaml").read_text())
    assert shown.items() <= (shipped | shipped["scales"]["demo"]).items()


def studies_named(code):
    """Docstrings and comments do not count, since `islands` and `passives` are also English words."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    kept = (token.string for token in tokens if token.type != tokenize.COMMENT and not token.string.startswith('"""'))
    text = " ".join(kept)
    # A competence report and reading times are features too, which any study may have.
    names = {path.parent.name for path in ROOT.glob("studies/*/study.yaml")} - {"competence", "reading_times"}
    return {name for name in names if re.search(rf"(?<![a-z]){name}(?![a-z])", text, re.IGNORECASE)}


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('if name == "fict": pass', {"fict"}),
        ("from studies.islands import analysis", {"islands"}),
        ("wh_exposure = Path(f'{root}/passives_effects.csv')", {"wh_exposure", "passives"}),
        ("HIERARCHY_LAYERS = 12", {"hierarchy"}),
        ('"""Count the passives."""\nfiction = 1  # islands', set()),
    ],
)
def test_a_studys_name_is_found_in_code_and_not_in_prose(code, named):
    assert studies_named(code) == named


def test_the_engine_names_a_study_only_to_open_or_refuse_what_is_old():
    files = [ROOT / "Snakefile", *ROOT.glob("rules/*.smk"), *ROOT.glob("workflow_scripts/**/*.py")]
    assert {file.name: named for file in files if (named := studies_named(file.read_text()))} == {
        "migrate.py": {"filler_gap", "islands", "passives", "aann", "hierarchy"},
        "outdated.py": {"wh_exposure", "passive_exposure", "passives"},  # the last, in thin_passives
    }
