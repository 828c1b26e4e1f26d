"""The scorer, the importer and the analyses against the authors' own numbers."""

import math

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import mixedlm

from helpers import ROOT, long, project_config, shipped_study, shipped_suite, with_scores
from rearing.errors import RearingError
from rearing.io.stored import read_card, read_measurement
from rearing.scoring.imported import ImportedScores, import_scores, read_token_scores
from rearing.scoring.regions import Layout, score_table
from rearing.scoring.settings import ImportedModel, ScoreFile
from rearing.stats.accuracy import judge_items
from rearing.stats.correlation import pearson
from rearing.study.contrasts import ItemValues
from rearing.study.licensing import constructions
from rearing.suites.reader import read_suite
from rearing.suites.suite import Suite
from studies.aann.measures import FOILS, Forms, forms_by_state
from studies.filler_gap.fits import specifications
from studies.islands.analysis import _published_fits
from studies.passives.analysis import human_drops, lead_without_five
from studies.passives.drops import Drops

pytestmark = pytest.mark.usefixtures("mirror")


def scored(model, suite):
    return score_table("m", model, Layout(suite), bos=False).assign(seed=0)


def measured(study, tables):
    return ItemValues(shipped_study(study), with_scores(tables), list(tables), bos=False)


def constructions_of(study, tables, measures):
    return constructions(shipped_study(study), with_scores(tables), list(tables), False, measures)


@pytest.fixture(scope="module")
def chang_scores(gpt2):
    return {name: scored(gpt2, shipped_suite(name)) for name in shipped_study("filler_gap").stimulus_sets["authors"]}


@pytest.fixture(scope="module")
def chang(chang_scores, reference):
    """Our measures of each sentence, beside the recomputed ones."""
    scores = measured("filler_gap", chang_scores)
    ours = scores.sentences("licensing")[["item", "condition"]].assign(
        **{one: scores.sentences("licensing", one)["surprisal"] for one in ("local", "postgap", "global")},
        text=[sentence.text for name in chang_scores for sentence in shipped_suite(name).sentences],
    )
    theirs = pd.read_csv(
        reference / "chang2025_gpt2_recomputed.tsv", sep="\t", dtype={"item_id": str, "condition": str}
    )
    return ours.merge(theirs.assign(item="chang_" + theirs["suite"] + "/" + theirs["item_id"]), validate="one_to_one")


@pytest.mark.long
def test_changs_sentences(chang, chang_scores):
    assert len(chang) == 1280
    assert (chang["text"] == chang["sentence"]).all()
    for ours, theirs in (("local", "local_fixed"), ("postgap", "postgap_fixed"), ("global", "embed_surprisal")):
        assert (chang[ours] - chang[theirs]).abs().max(skipna=False) < 0.001
    island = constructions_of("filler_gap", chang_scores, ["local"])["wh_island"].values("licensing", "local")
    assert [island[level].mean() for level in ("control", "whether")] == pytest.approx([9.280, 0.588], abs=0.005)


def published_label(construction, kind, measure):
    position = {"object": "object", "pp": "pp/goal"}.get(construction)
    region = "continuation" if measure == "local" else "embed"
    if position and kind in ("licensing", "distance"):
        return (
            f"gap distance: gap position at {position}"
            if measure == "local"
            else f"gap distance: embedded clause {position} gap position"
        )
    stem = {
        "wh_island": f"wh-islands {region}",
        "adjunct_island": f"adjunct islands {region}",
        "double_gap": "double gap embed",
    }
    suffix = {"grammaticality": ": division by grammaticality", "flip, 0 gaps": ": gap-", "flip, 1 gaps": ": gap+"}.get(
        kind, ""
    )
    if construction == "double_gap" and kind.startswith("flip"):
        suffix = f": gap = {kind[6]}"
    return stem.get(construction, f"{construction} gap position") + suffix


def our_term(term):
    names = {
        "_numeric": "",
        "gap_distance_length": "characters",
        "gap_count": "gaps",
        "grammaticality[T.gram-]": "ungrammatical",
    }
    for theirs, ours in (names | dict.fromkeys(("gap_distance", "comp_type", "adjunct_type"), "level")).items():
        term = term.replace(theirs, ours)
    return term


@pytest.mark.long
def test_changs_37_fits(chang, chang_scores, reference):
    misaligned = (chang["region_surprisal"] == 0) & (chang["local"] > 0)
    assert misaligned.sum() == 40
    found = constructions_of("filler_gap", chang_scores, ["local", "global"]).values()
    zeroed = set(zip(chang["item"][misaligned], chang["condition"][misaligned], strict=True))
    for one in found:
        one.coded.loc[one.coded.set_index(["item", "condition"]).index.isin(zeroed), "local"] = 0
    published = pd.read_csv(reference / "chang2025_published_fits.tsv", sep="\t").query("model == 'gpt2'")
    published = published.assign(term=published["term"].map(our_term))
    fits = {
        (rows["label"].iloc[0], rows["dv"].iloc[0], frozenset(rows["term"])): rows
        for _, rows in published.groupby(["notebook", "cell"])
    }
    assert len(fits) == 37
    for specification in (wanted for one in found for wanted in specifications(one)):
        (construction, kind, measure, formula, data), fit = specification, specification.fit()
        assert fit.status == "ok"
        dv = "region_surprisal" if measure == "local" else "embed_surprisal"
        theirs = fits.pop((published_label(construction, kind, measure), dv, frozenset(fit.coefficients)))
        coefficients, errors = fit.coefficients, fit.errors
        if (theirs["converged"] == "No").all():  # Only their optimizer stops where theirs did.
            with pytest.warns(Warning):  # noqa: PT030
                stopped = mixedlm(formula, data, groups=data["item"]).fit()
            assert all(abs(stopped.params[term] - coefficients[term]) < errors[term] / 10 for term in coefficients)
            coefficients, errors = stopped.params, stopped.bse
        assert [coefficients[term] for term in theirs["term"]] == pytest.approx(list(theirs["coef"]), abs=0.002)
        assert [errors[term] for term in theirs["term"]] == pytest.approx(list(theirs["se"]), abs=0.002)
    assert not fits


@pytest.mark.long
@pytest.mark.parametrize("name", ["wh", "adjunct", "complex_np", "subject"])
def test_wilcoxs_gpt2_surprisals(gpt2, mirror, name):
    listing = mirror / "wilcox2024/suites/test_sents.txt"
    file = ScoreFile(
        path=mirror / "wilcox2024/scores/gpt2_output.txt",
        layout="tokens",
        unit="bits",
        sentences=str(listing),
        space_marker="Ġ",
    )
    stray = {" ".join(line.split()) for line in listing.read_text().splitlines() if "  " in line}
    whole = shipped_suite(f"wilcox_{name}_islands").sentences
    suite = Suite(name, [sentence for sentence in whole if sentence.text not in stray])
    assert len(whole) - len(suite.sentences) <= 8
    ours, theirs = (scored(model, suite) for model in (gpt2, ImportedScores(read_token_scores(file))))
    assert (ours["n_tokens"] == theirs["n_tokens"]).all()
    assert (ours["surprisal"] - theirs["surprisal"]).abs().max(skipna=False) < 0.001


def imported(folder, model, suites, seed=None):
    for name in suites:
        shipped_suite(name).save(folder / f"{name}.json")
    settings = project_config()["models"][model]
    files = [file for file in settings["imported"] if seed in (None, file.get("seed"))]
    import_scores(
        model,
        ImportedModel(**settings | {"imported": files}),
        [folder / f"{name}.json" for name in suites],
        folder / "scores",
    )
    return {path.stem: read_measurement(path).assign(seed=0) for path in (folder / "scores").glob("*.parquet")}


# Mean licensing scores in the gap-dependent and the post-gap region, recomputed from the released files.
RELEASED = {
    "gulordava": {
        "subject control": (2.047, 1.356), "object control": (3.983, 1.584), "pp control": (1.832, 1.139),
        "adjunct_island control": (3.501, 1.829), "adjunct_island back": (0.447, 0.079),
        "complex_np_island control": (3.724, 1.116), "complex_np_island that": (1.128, 0.700),
        "complex_np_island wh": (0.955, 0.575),
        "subject_island control": (2.064, 1.697), "subject_island subject": (0.363, 2.680),
        "wh_island control": (7.219, 2.566), "wh_island that": (1.720, 1.079), "wh_island whether": (0.290, 0.249),
    },
    "google": {
        "subject control": (6.032, 3.976), "object control": (6.815, 3.246), "pp control": (4.573, 2.579),
        "adjunct_island control": (6.755, 5.334), "adjunct_island back": (0.682, 0.033),
        "wh_island control": (9.262, math.nan), "wh_island whether": (1.504, math.nan),
    },
}  # fmt: skip


@pytest.mark.parametrize("model", RELEASED)
def test_the_released_lstm_scores(tmp_path, model):
    suites, measures = shipped_study("islands").stimulus_sets["authors"], ("local", "postgap")
    found = constructions_of("islands", imported(tmp_path, model, suites), measures)
    for cell, expected in RELEASED[model].items():
        construction, level = cell.split()
        means = [np.mean(found[construction].values("licensing", one).get(level, np.nan)) for one in measures]
        assert means == pytest.approx(expected, abs=0.0006, nan_ok=True)
    card = read_card(tmp_path / "scores")
    assert "chang_double_gaps" in card["missing_suites"]
    assert ("wilcox_subject_islands" in " ".join(card["missing_suites"])) == (model == "google")
    assert sum(card["unknown_words"].values()) > 0


def test_the_island_fits_give_the_later_studys_p(tmp_path, reference):
    published = pd.read_csv(reference / "wilcox2024_published_fits.tsv", sep="\t").query("model == 'GRNN'")
    found = constructions_of("islands", imported(tmp_path, "gulordava", ["wilcox_basic"]), ["local"])
    for position in ("subject", "pp"):  # From the object suite they drop an item.
        ((_, fit, _),), theirs = (
            _published_fits(found[position], "local"),
            published.query(f"test == 'basic_{position}'"),
        )
        assert fit["wh:gap"].estimate == pytest.approx(theirs["estimate"].item(), abs=2e-4)
        assert math.log(fit["wh:gap"].p) == pytest.approx(math.log(theirs["p"].item()), abs=0.01)


@pytest.mark.parametrize(
    ("lines", "unit", "message"),
    [
        ("The\t0\ncat\t3\n", "bits", r"line 2: the token 'cat' does not spell 'The dog \.'"),
        ("The\t0\n", "bits", "stop short of ' dog .'"),
        ("The\t0\ndog\t-3\n", "nats", "line 2: -3.0 in the unit 'nats' is no surprisal"),
        ("The\t0\ndog\tlow\n", "bits", "line 2: expected a token, a tab and a number"),
    ],
)
def test_imported_tokens_must_spell_the_sentence(tmp_path, lines, unit, message):
    (tmp_path / "scores.txt").write_text(lines)
    (tmp_path / "sentences.txt").write_text("The dog .\n")
    with pytest.raises(RearingError, match=message):
        read_token_scores(
            ScoreFile(
                path=tmp_path / "scores.txt", layout="tokens", unit=unit, sentences=str(tmp_path / "sentences.txt")
            )
        )


def correlation_with_people(scores):
    drops = Drops(measured("passives", {"passives": scores})).by_verb.mean(axis=1)
    return pearson(drops.to_numpy(), human_drops()["drop"][drops.index].to_numpy()), drops


def test_passives_in_gpt2(gpt2, mirror):
    r, drops = correlation_with_people(scored(gpt2, shipped_suite("leong_passives")))
    assert r == pytest.approx(0.900, abs=0.002)
    theirs = pd.read_csv(mirror / "leong2023/scores/gpt2.csv").groupby("verb")["pass_drop"].mean()
    assert drops["lasted"] == pytest.approx(theirs["lasted"], abs=0.001)


@pytest.mark.parametrize(("model", "expected", "lasted"), [("leong_gpt2", 0.897, 22.52), ("leong_2023", 0.882, 26.15)])
def test_passives_in_the_authors_models(tmp_path, model, expected, lasted):
    seeds = [file["seed"] for file in project_config()["models"][model]["imported"]]
    scores = [imported(tmp_path, model, ["leong_passives"], seed)["leong_passives"].assign(seed=seed) for seed in seeds]
    r, drops = correlation_with_people(pd.concat(scores, ignore_index=True))
    assert (r, drops["lasted"]) == (pytest.approx(expected, abs=0.0005), pytest.approx(lasted, abs=0.005))
    assert ("frame" in scores[0]) == (model == "leong_gpt2")  # The others are known by their verb alone.


@pytest.mark.parametrize(("ngram", "theirs"), [("leong_2gram", 0.62), ("leong_3gram", 0.57)])
def test_without_five_verbs_the_authors_models_cannot_be_ranked_below_their_ngrams(tmp_path, ngram, theirs):
    def drops(model, seeds):
        tables = [
            imported(tmp_path, model, ["leong_passives"], one)["leong_passives"].assign(seed=one or 0) for one in seeds
        ]
        return Drops(measured("passives", {"passives": pd.concat(tables, ignore_index=True)}))

    lead = lead_without_five(drops("leong_2023", range(1, 6)), drops(ngram, [None]), human_drops())
    assert lead.estimate == pytest.approx(0.34 - theirs, abs=0.01)
    assert lead.low < 0 < lead.high


@pytest.fixture(scope="module")
def aann_items():
    return [s for s in shipped_suite("misra_aann").sentences if s.factors["order"] == "aann"]


def their_forms(path, items, suffix="_score"):
    table = pd.read_csv(path, dtype={"idx": str}).set_index("idx").loc[items]
    return table[["construction_score", *(foil + suffix for foil in FOILS)]].to_numpy()


@pytest.mark.long
def test_aann_in_gpt2(gpt2, mirror, aann_items):
    rows = scored(gpt2, Suite("aann", [s for s in aann_items if s.factors["prefix_state"] == "sound"]))
    forms = forms_by_state(measured("aann", {"aann": rows}))["sound"]["aann", "logprob"]
    assert forms.correct.shape == (1, 1932)
    assert forms.correct.mean() == pytest.approx(0.8152, abs=0.001)
    theirs = their_forms(mirror / "misra2024/scores/gpt2.csv", sorted(set(rows["item"])), "_corruption_score")
    target = forms.target[0][:, None]
    assert np.abs(np.hstack([target, target - forms.margins[0]]) - theirs).max() < 0.001


@pytest.mark.parametrize(("states", "percent"), [({"sound", "repaired"}, 74.2), ({"sound"}, 74.9)])
def test_slor_from_the_authors_stored_scores(mirror, aann_items, states, percent):
    items = list(dict.fromkeys(s.item for s in aann_items if s.factors["prefix_state"] in states))
    model, unigram = (
        their_forms(mirror / f"misra2024/scores/{name}.csv", items) for name in ("babylm_seed42", "unigram_babylm")
    )
    slor = (model - unigram)[None]
    assert round(100 * Forms(slor[..., 0], slor[..., :1] - slor[..., 1:]).correct.mean(), 1) == percent


@pytest.mark.parametrize(
    "name", ["fgd_object", *long("fgd_subject", "fgd_pp", "fgd_hierarchy", "fgd-embed3", "fgd-embed4")]
)
def test_syntaxgym(gpt2, mirror, reference, name):
    suite = read_suite(mirror / f"syntaxgym/{name}.json")
    formulas = suite.predictions[name][: 1 if name == "fgd_hierarchy" else None]
    ours = judge_items(scored(gpt2, suite), formulas)
    theirs = pd.read_csv(reference / "syntaxgym_gpt2_fgd.csv").query("suite == @name").sort_values("item")
    assert list(ours["item"]) == [str(item + 1) for item in theirs["item"]]
    assert list(ours["correct"]) == list(theirs["correct"])


def test_several_benchmark_files_form_one_suite(tmp_path):
    (tmp_path / "gym.yaml").write_text(
        (ROOT / "resources/suites/syntaxgym.yaml").read_text().replace("*.json", "fgd*.json")
    )
    suite = read_suite(tmp_path / "gym.yaml")
    assert (len(suite.predictions), len({sentence.item for sentence in suite.sentences})) == (6, 4 * 24 + 2 * 21)
