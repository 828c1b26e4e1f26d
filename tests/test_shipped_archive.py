"""The archive in results/archive/. `.ci/run` reviews it; these tests check what it holds."""

import json
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.api as sm

import rearing
from helpers import ROOT, shipped_suite, suite_file
from reading import body_pages, identifiers
from rearing.archive.packing import score_folder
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
    arms = [run for run in runs if not run.design]
    assert config["scale"] == "laptop"
    assert {run.model for run in arms} == {"laptop_smaller", "laptop_larger", "laptop_lstm", "laptop_best"}
    assert {run.edit for run in arms} == {None, "no_aann", "anan", "naan", "no_aann_a_few", "no_aann_random"}
    assert {name: [run.number for run in runs if run.number and run.design == name] for name in config["designs"]} == {
        name: list(range(1, design["runs"] + 1)) for name, design in config["designs"].items()
    }
    seeds = json.loads((ARCHIVE / "manifest.json").read_text())["seeds"]
    assert {(run.model, run.seed) for run in runs} == {(model, seed) for model in seeds for seed in seeds[model]}
    for run in runs:
        scores = score_folder(ARCHIVE / "measurements", run.id)
        card, curve = read_card(scores), read_measurement(ARCHIVE / f"measurements/curves/{run.id}.parquet")
        assert card["seed"] == run.seed
        assert run.design or card.get("edit") == run.edit
        assert card["tokens_seen"] == curve["tokens"].max() >= card["token_budget"] - 128
        assert list(scores.glob("blimp.parquet" if run.design == "exposure" else "*.parquet"))


def test_its_blimp_figure_follows_from_three_seeds_on_all_of_blimp(numbers):
    scores = rearing.load(ARCHIVE).scores([f"laptop_best.seed{seed}" for seed in (1, 2, 3)], "blimp")
    bits = scores.set_index(["model", "paradigm", "item", "condition"])["surprisal"].unstack()
    right = (bits["good"] < bits["bad"]).groupby(["model", "paradigm"]).agg(["mean", "size"])
    assert (len(right), set(right["size"]), numbers["competence.seeds"]) == (3 * 67, {1000}, 3)
    assert numbers["competence.blimp"] == pytest.approx(100 * right["mean"].mean())
    assert numbers["competence.words"] > 10_000_000


def by_run(suite, region, *factors):
    rows = rearing.load(ARCHIVE).scores("laptop_reared", suite).query("region == @region")
    return rows.pivot_table("surprisal", "model", list(factors))


def licensing():
    cells = by_run("embedded_questions", "preposition", "filler", "gap")
    return (cells["wh", "no"] - cells["that", "no"]) - (cells["wh", "yes"] - cells["that", "yes"])


def drop_beyond_the_rest():
    cells = by_run("participles", "participle", "voice", "verb")
    drops, aimed = cells["passive"] - cells["active"], ["seen", "carried", "found"]
    return drops[aimed].mean(axis=1) - drops.drop(columns=aimed).mean(axis=1)


@pytest.mark.parametrize(
    ("study", "edit", "measure", "sign"),
    [
        ("wh_exposure", "embedded_wh-0pct", licensing, -1),
        ("passive_exposure", "no_first_passives", drop_beyond_the_rest, 1),
    ],
)
def test_its_design_agrees_with_a_plain_regression_over_runs(study, edit, measure, sign):
    """From the stored surprisals, and the edits that each run's own card names."""
    values = measure()
    cards = {run: read_card(score_folder(ARCHIVE / "measurements", run)).get("edit", "") for run in values.index}
    edits = pd.Series(cards).str.get_dummies(" + ")
    edits["aann pair"] = edits["no_aann"] * edits["a_few"]
    edits["determiner pair"] = edits["fict-det-noun"] * edits["fict-det-adj-noun"]
    fit = sm.OLS(values, sm.add_constant(edits)).fit()
    claim = rearing.load(ARCHIVE).claims.set_index(["study", "claim"]).loc[study, "1"]
    assert claim["estimate"] == pytest.approx(sign * fit.params[edit], abs=1e-3)
    assert claim["high"] - claim["estimate"] > 2.178 * fit.bse[edit]  # Pocock's z for two looks


@pytest.mark.parametrize(
    ("claim", "edit", "construction"),
    [("2", "no_matrix_questions", "embedded"), ("9", "no_relative_clauses", "relative")],
)
def test_a_cell_of_transfer_agrees_with_a_plain_regression_over_runs(claim, edit, construction):
    """From the stored surprisals, with each other edit at its mean over the runs."""
    names = [f"listener.transfer.run{number}" for number in range(1, 37)]
    rows = rearing.load(ARCHIVE).scores("listener.transfer", "three_constructions")
    rows = rows[rows["model"].isin(names) & (rows["construction"] == construction)]
    cells = (
        rows[rows["region"].isin(["pronoun", "next"])].pivot_table("surprisal", "model", ["filler", "gap"], "sum") / 300
    )
    values = (cells["wh", "no"] - cells["none", "no"]) + (cells["none", "yes"] - cells["wh", "yes"])
    cards = {run: read_card(score_folder(ARCHIVE / "measurements", run)).get("edit", "") for run in values.index}
    edits = pd.Series(cards).str.get_dummies(" + ").filter(like="_")  # An unedited run is no edit of its own.
    pairs = json.loads((ARCHIVE / "config.json").read_text())["designs"]["transfer"]["interactions"]

    def terms(edits):
        return edits.assign(**{f"{one}:{other}": edits[one] * edits[other] for one, other in pairs}, mean=1)

    fit, off = sm.OLS(values, terms(edits)).fit(), edits.assign(**{"wh_words_last": 0} if "matrix" in edit else {})
    without, with_it = (fit.predict(terms(off.assign(**{edit: level}))).mean() for level in (0, 1))
    found = rearing.load(ARCHIVE).claims.set_index(["study", "claim"]).loc["transfer", claim]
    assert (found["estimate"], found["evidence"]) == (pytest.approx(without - with_it, abs=1e-6), "reared")


def test_each_number_of_the_readme_is_in_the_paper_or_the_benchmarks():
    def numbers_in(text):
        return set(re.findall(r"\d+(?:[.,]\d+)*", text))

    prose = re.sub(r"```.*?```|\]\(.*?\)|`.*?`|Python 3\.11", "", (ROOT / "README.md").read_text(), flags=re.DOTALL)
    known = " ".join([*body_pages(ARCHIVE / "paper.pdf"), (ROOT / "docs/performance.md").read_text()])
    assert len(numbers_in(prose)) > 15
    assert numbers_in(prose) - numbers_in(known) == set()


def test_its_paper_has_a_short_body_with_no_identifier():
    assert len(body_pages(ARCHIVE / "paper.pdf")) <= 10
    assert identifiers(ARCHIVE / "paper.pdf") == set()


def test_the_tracked_tree_is_under_45_mb():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True).stdout.split("\0")
    files = {*filter(Path.is_file, (ROOT / name for name in listed)), *files_under(ARCHIVE)}
    assert sum(path.stat().st_size for path in files) < 45_000_000


@pytest.mark.long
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


@pytest.mark.long
def test_it_holds_no_sentence_of_the_authors_suites(texts, mirror):
    def runs_of_words(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[start:] for start in range(6)), strict=False))

    stored = runs_of_words(texts)
    names = {path.stem.partition("-sample")[0] for path in ARCHIVE.glob("measurements/scores/gpt2/*.parquet")}
    scored = list(map(suite_file, names))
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
    exposure = claims.loc[["wh_exposure", "passive_exposure", "aann_exposure", "competence"]]
    for reared in (exposure, claims.loc[[("fict", "6"), ("fict", "7")]]):
        assert set(reared["evidence"]) == {"reared"}
        assert "not run" not in set(reared["verdict"])
        assert reared[["estimate", "low", "high"]].notna().all(axis=None)
    assert list(claims["listed_under"].dropna().index) == [("passives", number) for number in "567"]


def test_its_verdicts_have_been_through_each_check():
    archive = rearing.load(ARCHIVE)
    claims = archive.claims.set_index(["study", "claim"])
    designed = claims.loc[["wh_exposure", "passive_exposure", "aann_exposure"]]
    assert designed["checks"].str.contains("parts: ").all()
    assert not claims["checks"].str.contains("not made").any()
    assert claims.loc[("wh_exposure", "3"), "verdict"] == "inconclusive"
    assert "leak: failed; surface: passed" in claims.loc[("wh_exposure", "3"), "checks"]
    assert "leak: failed; surface: failed" in claims.loc[("aann_exposure", "1"), "checks"]
    assert (designed["would_decide"] != "").equals(designed["verdict"].isin(["inconclusive", "not learned"]))
    assert set(claims.loc["aann_exposure", "verdict"]) == {"not learned"}
    assert claims.loc[("hierarchy", "4"), "counted"] == "with claim 3"
    moved = archive.table("wh_exposure_spillover").query("edit == 'embedded_wh-0pct' and measure == 'accuracy'")
    assert moved.set_index("test").loc["wh_island", ["unedited", "edited"]].tolist() == pytest.approx(
        [0.55, 0.87], abs=0.01
    )
