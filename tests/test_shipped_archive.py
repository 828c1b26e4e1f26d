"""The archive in results/archive/. `.ci/run` reviews it; these tests check what it holds."""

import json
import re

import pandas as pd
import pytest

from helpers import ROOT, shipped_suite, suite_file
from reading import body_pages, identifiers
from rearing.archive.recompute import stored_experiment
from rearing.io.files import files_under
from rearing.io.stored import read_card, read_measurement, read_metadata
from rearing.suites.declaration import read_declaration

ARCHIVE = ROOT / "results/archive"


@pytest.fixture(scope="module")
def numbers():
    return json.loads((ARCHIVE / "numbers.json").read_text())


@pytest.fixture(scope="module")
def texts():
    """Each distinct text that the archive stores, outside the PDF."""
    found = set()
    for path in files_under(ARCHIVE):
        if path.suffix == ".parquet":
            found.add(json.dumps(read_metadata(path)))
            for _, column in read_measurement(path).select_dtypes(exclude=["number", "bool"]).items():
                found.update(map(str, column.unique()))
        elif path.suffix != ".pdf":
            found.add(re.sub(r"data:image/[^\"]+", "", path.read_text()))
    return "\n".join(found)


@pytest.mark.parametrize(
    ("name", "value", "tolerance"),
    [
        ("filler_gap.gpt2.wh_island.control", 9.280, 0.005),
        ("filler_gap.gpt2.wh_island.whether", 0.588, 0.005),
        ("islands.gulordava.wh_island.control", 7.219, 0.005),
        ("passives.gpt2.pearson_r", 0.900, 0.002),
        ("aann.gpt2.accuracy", 0.8152, 0.001),
    ],
)
def test_it_gives_the_numbers_that_the_authors_files_give(numbers, name, value, tolerance):
    assert numbers[name] == pytest.approx(value, abs=tolerance)


def test_its_numbers_follow_from_its_own_surprisals(numbers):
    """Worked out here from the stored regions, with none of the analysis's code."""
    rows = read_measurement(ARCHIVE / "measurements/scores/gpt2/chang_wh_islands.parquet").query("not bos")
    local = rows[rows["role"] == rows["gap"].map({"yes": "postgap", "no": "site"})]
    cells = local.groupby(["level", "filler", "gap"])["surprisal"].sum() / rows["item"].nunique()
    for level in ("control", "that", "whether"):
        cell = cells[level]
        licensing = (cell["wh", "no"] - cell["that", "no"]) - (cell["wh", "yes"] - cell["that", "yes"])
        assert numbers[f"filler_gap.gpt2.wh_island.{level}"] == pytest.approx(licensing, abs=1e-6)


def test_its_probe_finds_syntax(numbers):
    assert numbers["hierarchy.bert.uuas"] >= 0.77
    assert numbers["hierarchy.bert.uuas"] > 0.2 + max(
        numbers[f"hierarchy.{null}.uuas"] for null in ("linear", "untrained")
    )
    probes = pd.concat(map(read_measurement, ARCHIVE.glob("measurements/probes/layer*.parquet"))).set_index("layer")
    chosen = probes.query("split == 'dev'")["uuas"].idxmax()
    assert numbers["hierarchy.bert.layer"] == chosen
    assert numbers["hierarchy.bert.uuas"] == pytest.approx(probes.query("split == 'test'")["uuas"][chosen])


def test_it_holds_each_network_of_the_laptop_scale():
    config = json.loads((ARCHIVE / "config.json").read_text())
    runs = stored_experiment(ARCHIVE).trained
    assert config["scale"] == "laptop"
    assert {run.model for run in runs} == {"laptop_smaller", "laptop_larger", "laptop_lstm"}
    assert {run.edit for run in runs} == {None, "no_aann", "anan", "naan", "no_aann_a_few", "no_aann_random"}
    for run in runs:
        card, curve = (
            read_card(ARCHIVE / "measurements" / run.scores),
            ARCHIVE / f"measurements/curves/{run.id}.parquet",
        )
        assert (card.get("edit"), card["seed"]) == (run.edit, run.seed)
        assert card["tokens_seen"] == read_measurement(curve)["tokens"].max() >= card["token_budget"] - 128
        assert list((ARCHIVE / "measurements" / run.scores).glob("*.parquet"))


def test_its_paper_has_a_short_body_with_no_identifier():
    assert len(body_pages(ARCHIVE / "paper.pdf")) <= 14
    assert identifiers(ARCHIVE / "paper.pdf") == set()


def test_it_is_small_enough_to_track():
    assert sum(path.stat().st_size for path in files_under(ARCHIVE)) < 40_000_000


def test_it_names_no_folder_of_the_machine_that_made_it(texts):
    assert not re.findall(r"[\"'\s=]/\w+/[\w./]+", texts)


def test_it_holds_no_released_scores():
    models = json.loads((ARCHIVE / "config.json").read_text())["models"]
    imported = {name for name, model in models.items() if model.get("imported")}
    stored = {path.name.partition(".")[0] for path in (ARCHIVE / "measurements/scores").iterdir()}
    assert {"google", "gulordava", "leong_gpt2"} <= imported
    assert "gpt2" in stored
    assert not imported & stored
    assert not (ARCHIVE / "measurements/outside").exists()


def test_it_holds_no_sentence_of_the_authors_suites(texts, mirror):
    def runs_of_words(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[start:] for start in range(6)), strict=False))

    stored = runs_of_words(texts)
    scored = [suite_file(path.stem) for path in ARCHIVE.glob("measurements/scores/gpt2/*.parquet")]
    outside = [path.stem for path in scored if read_declaration(path)[0].source]
    assert len(outside) > 10
    for name in outside:
        assert not [s.text for s in shipped_suite(name).sentences if runs_of_words(s.text) & stored]


def test_no_ngram_solves_a_suite_of_the_projects_own():
    def own(study, roles):
        effects = read_measurement(ARCHIVE / f"analyses/{study}/effects.parquet")
        return effects.query("analysis == 'robust' and stimuli == 'own' and deciding and role in @roles")

    gaps = own("islands", ["ngram"])
    assert gaps["test"].str.split().str[0].nunique() == 9
    assert gaps[["low", "high"]].abs().max(axis=None) < 0.5  # the margin, in bits
    assert own("aann", ["ngram"]).query("test == 'unedited above chance'")["p"].item() > 0.05
    assert list(own("passives", ["bigram", "trigram"]).query("test == 'pearson'")["low"] < 0) == [True, True]


def test_each_verdict_says_what_it_rests_on():
    claims = pd.read_csv(ARCHIVE / "claims.csv", dtype=str).set_index(["study", "claim"])
    assert set(claims["evidence"]) == {"reproduced", "reanalysed", "conceptual", "reared"}
    rows = [("filler_gap", "1"), ("islands", "5"), ("aann", "2"), ("aann", "2a"), ("hierarchy", "1")]
    assert list(claims["evidence"][rows]) == ["reproduced", "reanalysed", "reared", "reanalysed", "conceptual"]
    assert list(claims["listed_under"].dropna().index) == [("passives", number) for number in "567"]
