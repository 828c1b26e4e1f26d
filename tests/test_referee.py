"""Each check stops the false claim that it is for, and lets the true one through, in a design and in separate arms."""

import numpy as np
import pandas as pd
import pytest
import yaml

from helpers import project_config
from planted import World
from planted_designs import write_audits
from rearing.corpus.parsed import Parsed
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector
from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_config
from rearing.experiment.setups import study_setups
from rearing.report.analyse import analyse, judge
from rearing.report.prose import Judged, tally
from rearing.study.data import Measurements
from rearing.study.folder import find_studies
from rearing.study.referee.review import Review
from rearing.workflow.undecidable import undecidable_claims

LAYOUTS = pytest.mark.parametrize("layout", ["design", "arms"])
NETWORK = {"corpus": "sotu", "tokenizer": "bpe_4k", "architecture": "gpt2_4x128", "recipe": "fast"}
DETECTORS = {name: {"tokens": [{"match": [{"LOWER": name}]}], "search": name} for name in "xy"}
EDITS = {
    "no_x": {"actions": [{"remove": "x"}]},
    "no_y": {"actions": [{"remove": "y"}]},
    "wide": {"actions": [{"remove": "any_x"}]},
    "some_x": {"actions": [{"remove": "x", "keep": {"share": 0.25}}]},
    "random": {"actions": [{"remove_random": "x"}]},
    "more": {"actions": [{"add": "The {noun} fell.", "words": {"noun": ["x"]}}]},
}
MEAN = {"suite": "items", "interaction": {"status": ["right", "wrong"]}, "regions": ["word"]}
PAIR = {"suite": "items", "pair": ["good", "a"], "regions": ["word"]}
ALL_THREE = {"suite": "items", "formula": " & ".join(f"[(1;%good%) < (1;%{foil}%)]" for foil in "abc")}
ITEMS = pd.MultiIndex.from_product([map(str, range(24)), ["good", *"abc"]], names=["item", "condition"])
ROWS = ITEMS.to_frame(index=False).assign(region="word", region_number=1, n_tokens=2, unigram_surprisal=12.0)
ROWS["status"] = np.where(ROWS["condition"] == "good", "right", "wrong")
ROWS["kind"] = np.where(ROWS["item"].astype(int) < 12, "p", "q")


def claim(role, test="c", **more):
    return {"roles": [role], "tests": [test], **more}


class Planted:
    """A user's study. `truth` takes a run's edits and a suite's rows, and gives each foil's further cost."""

    def __init__(self, folder, layout, edits, claims, contrasts, *, margin=0.5, suites=("items",), seeds=3):
        self.root, study = folder / "results/demo/measurements", folder / "studies/mine"
        (study / "suites").mkdir(parents=True)
        for suite in suites:
            (study / f"suites/{suite}.csv").write_text(f"item,condition,word\n1,good,{suite}\n")
        models = {"net": NETWORK | {"seeds": list(range(1, seeds + 1))}}
        factors = [own for own in ([e for e in edits if e in ("no_x", "wide", "some_x")],) if own]
        factors += [edit for edit in edits if edit not in ("no_x", "wide", "some_x")]
        texts = {
            "design": {"design": {"runs": 12, "edits": factors}},
            "pilot": {"design": {"runs": 12, "edits": factors, "pilot": True}},
            "arms": {"arms": edits},
            "models": {"models": models | {edit: models["net"] | {"edit": edit} for edit in edits}},
        }[layout]
        settings = {"models": models, "detectors": DETECTORS | {"any_x": {"search": "x"}}, "edits": EDITS}
        (study / "study.yaml").write_text(yaml.safe_dump(settings | {"contrasts": contrasts} | texts, sort_keys=False))
        numbered = {number: {"statement": "It holds.", "checks": [one]} for number, one in enumerate(claims, 1)}
        margins = {"bits": margin, "slor": margin, "accuracy": 0.1}
        (study / "claims.yaml").write_text(yaml.safe_dump({"margins": margins, "claims": numbered}))
        config = {
            "version": 2,
            "scale": "demo",
            "scales": {"demo": {}},
            "corpora": {"sotu": {"texts": [{"package": "sotu"}]}},
        }
        self.experiment = Experiment(load_config(config, find_studies(folder / "studies")))
        self.setup, self.suites = study_setups(self.experiment)["mine"], suites

    def plant(self, truth, ngram=0, left=lambda edit: 0, good=5.0):
        setup, world = self.setup, World(self.root, "demonstration")
        by_item = world.random.normal(0, 0.1, len(ROWS))

        def tables(cost, noise):
            found = {}
            for suite in self.suites:
                bits = (ROWS["status"] == "wrong") * (cost(ROWS.assign(suite=suite)) + world.random.normal(0, noise))
                bits += good + (by_item + world.random.normal(0, noise, len(ROWS))) * bool(noise)
                found[suite] = ROWS.assign(suite=suite, surprisal=bits)
            return found

        for run in (member.run for member in setup.members):
            edits = setup.design.edits_of(run.levels) if run.number else [self.experiment.edit_of(run)]
            card = {"recipe": {}, "vocabulary": 4096}
            world.write_scores(run, 10**6, tables(lambda rows, edits=edits: truth(edits, rows), 0.03), card)
        for member in setup.references if ngram is not None else ():
            world.write_scores(member.run, 10**6, tables(lambda rows: ngram, 0))
        self.setup = write_audits(self.root, setup, lambda edit: (400, 300 if edit == "some_x" else 400, left(edit)))
        return self

    def judged(self):
        self.tables = analyse(Measurements(self.root, self.setup)).tables
        return judge(self.setup, self.setup.study.file("claims.yaml"), self.tables)


@pytest.fixture
def world(tmp_path, layout):
    def judged(edits, claims, truth, contrast=PAIR, *, margin=0.5, **planted):
        return Planted(tmp_path, layout, edits, claims, {"c": contrast}, margin=margin).plant(truth, **planted).judged()

    return judged


def by_foil(rows, *costs):
    return rows["condition"].map(dict(zip("abc", costs, strict=True))).fillna(0)


@LAYOUTS
@pytest.mark.parametrize(
    ("third", "contrast", "verdict"),
    [
        (2, MEAN, "supported"),
        (-1, MEAN, "not learned"),
        (-1, MEAN | {"measure": "slor"}, "not learned"),
        (-1, MEAN | {"preference": False}, "supported"),
    ],
)
def test_a_preference_must_be_learned_against_each_foil(world, third, contrast, verdict):
    def truth(edits, rows):
        return by_foil(rows, 3, 3, third) - ("no_x" in edits)

    (row,) = world(["no_x"], [claim("net vs net.no_x")], truth, contrast).itertuples()
    assert (row.unchecked, row.verdict) == ("supported", verdict)
    assert ("against the foil “c”" in row.note) == ("would decide it" in row.would_decide) == (verdict != "supported")


@LAYOUTS
def test_an_accuracy_must_be_above_chance_against_each_foil(world):
    def truth(edits, rows):
        return (
            by_foil(rows, 1, 1, 0)
            - 2 * ("no_x" in edits)
            + (rows["item"].astype(int) % 3 - 1.5) * (rows["condition"] == "c")
        )

    (row,) = world(["no_x"], [claim("net vs net.no_x")], truth, ALL_THREE).itertuples()
    assert (row.unchecked, row.verdict) == ("supported", "not learned")
    assert "the foil “c”, at −16.7 points" in row.note


@LAYOUTS
def test_what_an_edit_teaches_need_not_be_known_before(world):
    claims = [claim("net.more vs net"), claim("net.more"), claim("net vs net.more", expect="reversed")]
    found = world(["more"], claims, lambda edits, rows: 2 * ("more" in edits) - 0.5)
    assert list(found["verdict"]) == ["supported"] * 3
    assert list(found["counted"]) == ["", "", "with claim 1"]


@LAYOUTS
@pytest.mark.parametrize(
    ("cost", "contrast", "verdict", "words"),
    [
        (lambda rows: by_foil(rows, 1, 1.5, 2), MEAN, "supported", "None of its 5 parts"),
        (lambda rows: by_foil(rows, 0, 3, 0), MEAN, "inconclusive", "It rests on one part, “b”. Without that it is"),
        (lambda rows: by_foil(rows, 3, 3, -1), MEAN, "inconclusive", "it goes the other way for “c”"),
        (lambda rows: by_foil(rows, 2, 2, 0), MEAN, "supported", "little or none for “c”"),
        (lambda rows: 2 * (rows["kind"] == "q"), PAIR | {"by": "kind"}, "inconclusive", "rests on one part, “q”"),
    ],
)
def test_a_mean_must_not_rest_on_one_part(world, cost, contrast, verdict, words):
    found = world(
        ["no_x"], [claim("net vs net.no_x")], lambda edits, rows: 4 - ("no_x" in edits) * cost(rows), contrast
    )
    (row,) = found.itertuples()
    assert (row.unchecked, row.verdict) == ("supported", verdict)
    assert words in row.note


@LAYOUTS
def test_parts_that_cancel_are_not_unchanged(world):
    def truth(edits, rows):
        return 4 - ("random" in edits) * by_foil(rows, 2, -2, 0)

    (row,) = world(["random"], [claim("net vs net.random", expect="negligible")], truth, MEAN).itertuples()
    assert (row.unchecked, row.verdict, row.counted) == ("supported", "inconclusive", "as a control")
    assert "the mean hides an effect" in row.caveats


@LAYOUTS
@pytest.mark.parametrize(
    ("levels", "survivors", "status", "words"),
    [
        ({"no_x": 2}, 0, "passed", "finds none left"),
        ({"no_x": 2}, None, "not made", "were not counted"),
        (
            {"no_x": 2},
            40,
            "failed",
            "a claim about a dose: 400 sentences are gone, and the audit finds 40 that may survive",
        ),
        ({"no_x": 2, "wide": 1.5}, 40, "passed", "Under the wide filter “wide” it is 1."),
        ({"no_x": 2, "wide": -0.2}, 40, "failed", "Under the wide filter"),
        ({"no_x": 2, "some_x": 2.1}, 40, "passed", "Putting 100 back adds 0."),
        ({"no_x": 2, "some_x": 3}, 40, "failed", "so the leak may matter"),
        ({"no_x": 4, "some_x": 4}, 40, "failed", "so the leak may be enough"),
        ({"no_x": 2, "some_x": 2.1}, 140, "failed", "a dose that puts 140 back"),
    ],
)
def test_a_leak_needs_a_bound(world, levels, survivors, status, words):
    def truth(edits, rows):
        return next((levels[edit] for edit in edits if edit), 4)

    found = world(list(levels), [claim("net.no_x")], truth, left=lambda edit: 0 if edit == "wide" else survivors)
    (row,) = found.itertuples()
    assert (row.unchecked, row.verdict) == ("supported", "supported" if status == "passed" else "inconclusive")
    assert f"leak: {status}" in row.checks
    assert words in row.note


@LAYOUTS
def test_a_removal_that_costs_nothing_may_only_have_leaked(world):
    claims, left = [claim("net vs net.no_x", expect="negligible"), claim("net vs net.wide")], {"no_x": 200, "wide": 0}
    found = world(list(left), claims, lambda edits, rows: 4 - 3 * ("wide" in edits), left=left.get)
    assert (list(found["unchecked"]), list(found["verdict"])) == (["supported"] * 2, ["inconclusive", "supported"])


@pytest.mark.parametrize("layout", ["design"])
def test_an_edit_that_is_a_control_for_this_measure_needs_no_bound(world):
    claims = [claim("net vs net.no_x", "c p"), claim("net vs net.no_x", "*q", expect="negligible")]

    def truth(edits, rows):
        return 4 - 2 * ("no_x" in edits) * (rows["kind"] == "p")

    found = world(["no_x"], claims, truth, PAIR | {"by": "kind"}, left=lambda edit: 200)
    assert list(found["verdict"]) == ["supported"] * 2
    assert found["checks"][1].startswith("learned: passed; parts: passed; margin: passed")


@pytest.mark.parametrize("layout", ["design", "arms", "models"])
@pytest.mark.parametrize(("ngram", "status"), [(1, "passed"), (2.5, "failed"), (None, "not made")])
def test_what_remains_must_exceed_an_ngram_of_the_same_text(world, layout, ngram, status):
    role = "no_x" if layout == "models" else "net.no_x"
    claims = [claim(role), claim(f"net vs {role}")]
    remains, falls = world(["no_x"], claims, lambda edits, rows: 4 - 2 * ("no_x" in edits), ngram=ngram).itertuples()
    assert (remains.verdict, falls.verdict) == ("supported" if status == "passed" else "inconclusive", "supported")
    assert remains.checks.startswith(f"learned: passed; parts: passed; leak: passed; surface: {status}")


@pytest.mark.parametrize("layout", ["design"])
def test_more_confidence_than_an_ngram_that_is_already_sure_shows_nothing(world):
    (row,) = world(["no_x"], [claim("net.no_x")], lambda edits, rows: 15, ngram=10).itertuples()
    assert (row.verdict, "neighbouring words settle these items" in row.caveats) == ("inconclusive", True)


@pytest.mark.parametrize(("layout", "texts"), [("design", ["mine+0-0", "mine+1-0"]), ("arms", ["bpe_4k", "no_x"])])
def test_an_ngram_is_fitted_only_for_what_is_said_to_remain(tmp_path, layout, texts):
    claims = [claim("net.no_x"), claim("net vs net.no_y", "d")]
    contrasts = {"c": PAIR | {"measure": "slor"}, "d": PAIR | {"suite": "other"}}
    experiment = Planted(tmp_path, layout, ["no_x", "no_y"], claims, contrasts, suites=["items", "other"]).experiment
    assert [experiment.data(run).split(".")[-1] for run in experiment.ngrams] == texts
    assert [experiment.brief_suites(run) for run in experiment.ngrams] == [{"items": True}] * 2
    assert [experiment.suites_scored(run) for run in experiment.ngrams] == [["items"]] * 2


@LAYOUTS
@pytest.mark.parametrize(("cost", "verdict"), [(2, "supported"), (0.3, "inconclusive"), (0, "inconclusive")])
def test_a_margin_must_be_below_the_effect_that_it_is_held_against(world, cost, verdict):
    claims = [claim("net vs net.some_x", expect="absent"), claim("net vs net.random", expect="negligible")]
    enough, control = world(
        ["no_x", "some_x", "random"], claims, lambda edits, rows: 4 - cost * ("no_x" in edits)
    ).itertuples()
    assert (enough.unchecked, enough.verdict) == ("supported", verdict)
    assert control.verdict == (verdict if cost else "supported")
    assert ("A margin below 0." in enough.would_decide) == (cost == 0.3)


@LAYOUTS
def test_a_margin_must_be_below_the_whole_preference(world):
    (row,) = world(["random"], [claim("net vs net.random", expect="negligible")], lambda edits, rows: 0.3).itertuples()
    assert (row.verdict, "no smaller than the whole preference" in row.note) == ("inconclusive", True)


@LAYOUTS
def test_spillover_is_found_and_chance_is_not(tmp_path, layout):
    def truth(edits, rows):
        return 4 + ("no_x" in edits) * rows["suite"].map({"items": -1, "alike": -1, "other": 3})

    suites = ["items", "alike", "other"]
    contrasts = {"c": MEAN} | {suite: PAIR | {"suite": suite} for suite in suites[1:]}
    planted = Planted(tmp_path, layout, ["no_x", "no_y"], [claim("net vs net.no_x")], contrasts, suites=suites)
    (row,) = planted.plant(truth).judged().itertuples()
    assert (row.verdict, row.caveats) == (
        "supported",
        "The effect is reversed on the suite other with these conditions.",
    )
    shown = planted.tables["checks"].query("check == 'spillover' and part != ''").set_index("part")["estimate"]
    assert dict(shown) == pytest.approx({"alike": 1, "other": -3}, abs=0.1)
    listed = planted.tables["spillover"]
    assert set(listed.query("p_adjusted < 0.05")["edit"]) == {"no_x"}
    assert listed.iloc[0][["suite", "test", "searched", "evidence"]].tolist() == [
        *("other", "good less the other conditions", 2 * 3 * 4, "exploratory")
    ]


@LAYOUTS
def test_items_that_the_model_cannot_read_are_flagged(tmp_path, layout):
    planted = Planted(tmp_path, layout, ["no_x"], [claim("net vs net.no_x")], {"c": PAIR})
    planted.plant(lambda edits, rows: 4 - ("no_x" in edits), good=np.where(ROWS["item"].astype(int) < 6, 26.0, 5.0))
    assert "in 6 of 24 items it does no better than a blind guess" in planted.judged()["caveats"].item()
    assert list(planted.tables["critical_words"]["item"]) == ["(all)", *"012345"]


@LAYOUTS
def test_the_checks_measure_what_the_table_of_effects_does(tmp_path, layout):
    targeted = MEAN | {"by": "kind", "targets": {"no_x": "p", "no_y": "q"}, "learned_above": 0}
    contrasts = {"c": MEAN | {"by": "kind"}, "f": ALL_THREE, "t": targeted, "w": PAIR | {"where": {"kind": "q"}}}
    claims = [claim(role, "*") for role in ("net", "net.no_x", "net.no_x vs net", "net.no_x vs net.no_y")]
    planted = Planted(tmp_path, layout, ["no_x", "no_y"], claims, contrasts)
    planted.plant(lambda edits, rows: 0.1 + ("no_x" in edits) * by_foil(rows, 1, 2, 3) * (rows["kind"] == "p")).judged()
    effects, compared = planted.tables["effects"].set_index(["role", "test"]), set()
    for _, question in Review(Measurements(planted.root, planted.setup)).questions:
        for sign, role in ((1, question.role), (-1, " vs ".join(question.role.split(" vs ")[::-1]))):
            if (role, question.test) in effects.index and (sign > 0 or " vs " in role):
                row, chance = effects.loc[role, question.test], 0.25 * (question.test == "f" and question.is_level)
                assert question.found.estimate + chance == pytest.approx(sign * row["estimate"]), (role, question.test)
                if question.test[0] in "cw":
                    assert question.found.p == pytest.approx(row["p"])
                compared.add(question.test)
    assert {"c", "c p", "f", "w", "t loss elsewhere", "t loss beyond the rest", "t left on p by no_x"} <= compared


def test_the_plan_warns_of_what_a_pilot_shows(tmp_path, monkeypatch):
    claims = [claim("net vs net.no_x", test) for test in "cd"]
    claims += [claim("net.no_x", "d"), claim("net vs net.random", "d", expect="negligible")]
    planted = Planted(tmp_path, "pilot", ["no_x", "random"], claims, {"c": MEAN, "d": PAIR}, margin=2)
    monkeypatch.chdir(tmp_path)
    assert not list(undecidable_claims(planted.experiment))
    planted.setup = planted.setup.but(members=[one for one in planted.setup.members if one.run.pilot])
    planted.plant(lambda edits, rows: by_foil(rows, 1, 3, -1), ngram=1.5, left=lambda edit: 9)
    causes = {one["claim"]: one["cause"] for one in undecidable_claims(planted.experiment)}
    assert list(causes) == [1, 3, 4]
    assert causes[1].startswith("The pilot has no preference against the foil “c”")
    assert ("The leak has no bound" in causes[3], "A 5-gram of the same text shows 1.50" in causes[3]) == (True, True)
    assert "its margin, 2.00 bits, is no smaller than the whole preference" in causes[4]
    judged = planted.judged()
    assert set(judged["verdict"]) == {"not run"}
    assert causes[1] in judged["note"][0]


def test_the_plan_warns_of_one_seed(tmp_path, monkeypatch):
    planted = Planted(tmp_path, "arms", ["no_x"], [claim("net"), claim("net vs net.no_x")], {"c": PAIR}, seeds=1)
    monkeypatch.chdir(tmp_path)
    assert [(one["claim"], "one seed" in one["cause"]) for one in undecidable_claims(planted.experiment)] == [(2, True)]


def test_a_count_takes_each_contrast_once_and_controls_apart():
    ways = [("supported", ""), ("not learned", ""), ("supported", "with claim 1"), ("supported", "as a control")]
    assert tally([Judged("1", "", False, [verdict], "", counted=how) for verdict, how in ways]) == (
        "Of 2 predictions, 1 is supported and 1 is not learned. One more rests on a contrast that is already counted. "
        "The one control is supported."
    )


def test_a_search_alone_is_a_wide_filter():
    detect = build_detector("wide", {"wide": Detector(search=r"\bkn[eo]w wh")})
    texts = ("I KNOW what fell", "I know that it fell")
    assert [bool(detect(Parsed(text, text.replace(" ", "\t")))) for text in texts] == [True, False]


def test_the_ngrams_are_not_a_setting():
    study = {"surface": [{"of": "network", "model": "demo_5gram", "edits": [], "contrasts": []}]}
    with pytest.raises(RearingError, match="surface: the workflow sets it"):
        load_config(project_config(studies={"demonstration": study}))
