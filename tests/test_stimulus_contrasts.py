"""The measures of a contrast, and the contrasts that a study's own code reads, against sums done on paper."""

import json
import math
from types import SimpleNamespace

import pandas as pd
import pytest

from helpers import ROOT, with_scores
from rearing.errors import RearingError
from rearing.experiment.loading import load_stored_config
from rearing.settings import validate
from rearing.study.contrasts import ItemValues, outcome
from rearing.study.settings import Contrast, Study

LICENSING = {"interaction": {"filler": ["wh", "that"], "gap": ["no", "yes"]}}
ROLES = ["", "filler", "", "site", "postgap", "postgap", "", "stop"]
# What a filler adds to the regions' bits, with no gap and with one
ADDED = {"no": [1, 2, 4, 8, 16, 32, 0.5, 64], "yes": [0, 0, 0, 0, -128, -256, 0, 0]}


def scores():
    """Item 2's effects are three times item 1's. Each region has two tokens, and its first word half of its bits."""
    rows = [
        (0, str(size // 2 + 1), f"{filler}_{gap}", filler, gap, number, role, 500 + size * bits * (filler == "wh"))
        for size in (1, 3)
        for filler in ("that", "wh")
        for gap in ADDED
        for number, (role, bits) in enumerate(zip(ROLES, ADDED[gap], strict=True), 1)
    ]
    table = pd.DataFrame(
        rows, columns=["seed", "item", "condition", "filler", "gap", "region_number", "role", "surprisal"]
    )
    table = table.assign(region="r" + table["region_number"].astype(str), n_words=2, n_units=2, n_tokens=2)
    return table.assign(first_word_surprisal=table["surprisal"] / 2, size=table["item"].map({"1": "small", "2": "big"}))


def study_with(**contrasts):
    return validate(Study, {"stimulus_sets": {"own": ["s"]}, "contrasts": contrasts}, "study.yaml")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("bits", 127.5 + 384),
        ("logprob", (127.5 + 384) * math.log(2) / 15),  # The first token has no score.
        ("postgap", 48 + 384),
        ("local", 8 + 384),
        ("first_word", (16 + 128) / 2),
        ("to_end", 48.5 + 384),
        ("clause", 124.5 + 384),
        ("global", (124.5 + 384) / 12),
    ],
)
def test_a_measure_is_the_same_for_the_engine_and_for_a_studys_code(measure, expected):
    contrast, model = Contrast(suite="s", measure=measure, **LICENSING), SimpleNamespace(bos=lambda _: False)
    assert outcome("c", contrast, model, scores()).values.loc[0].tolist() == pytest.approx([expected, 3 * expected])
    measured = ItemValues(study_with(c=LICENSING | {"by": "size"}), with_scores({"s": scores()}), ["s"], bos=False)
    assert measured.values("c", measure)[0].to_dict() == pytest.approx(
        {("small", "1"): expected, ("big", "2"): 3 * expected}
    )


def test_contrasts_on_the_same_scores_keep_their_own_items_and_regions():
    half = {"interaction": {"filler": ["that", "wh"]}}
    study = study_with(
        filled=half | {"where": {"gap": "no"}},
        gapped=half | {"where": {"gap": "yes"}},
        early=half | {"regions": ["r3"]},
    )
    rows = scores().query("item == '1' or condition != 'wh_yes'")
    measured = ItemValues(study, with_scores({"s": rows}), ["s"], bos=False)
    found = [measured.values(name)[0].tolist() for name in ("filled", "gapped")]
    assert found == [[127.5, 382.5], pytest.approx([-384, math.nan], nan_ok=True)]
    assert measured.values("early")[0]["1"] == 2


@pytest.mark.parametrize(
    ("contrast", "message"),
    [
        ({"pair": ["wh_no", "wh_yess"]}, "no level of condition called 'wh_yess'. Did you mean 'wh_yes'"),
        (LICENSING | {"by": "verb"}, "needs the factor 'verb' in each of its suites"),
        (LICENSING | {"regions": ["verb"]}, "no region called 'verb'"),
        (LICENSING | {"measure": "local", "regions": ["r1"]}, "the measure local has its own regions"),
        (LICENSING | {"measure": "local", "suite": "s"}, "contrasts.c: that measure is for a study's own code"),
        ({"predictions": True}, "contrasts.c: only a plain `pair` or `interaction` may lack a `suite`"),
        (LICENSING | {"suite": "s"}, "no contrast without a `suite` called 'c'"),
    ],
)
def test_mistakes_are_named(contrast, message):
    with pytest.raises(RearingError, match=message):
        ItemValues(study_with(c=contrast), with_scores({"s": scores()}), ["s"], bos=False).values("c")


def test_a_stored_run_gets_the_contrasts_that_todays_code_reads_and_keeps_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    stored = json.loads((ROOT / "results/archive/config.json").read_text())
    stored["studies"]["passives"].pop("stimulus_contrasts", None)
    stored["studies"]["passives"]["contrasts"] = {"mine": {"suite": "passives", "pair": ["active", "passive"]}}
    stored["studies"]["islands"]["stimulus_contrasts"] = {"licensing": LICENSING | {"suite": "*", "by": "frozen"}}
    (tmp_path / "config.json").write_text(json.dumps(stored))
    studies = load_stored_config(tmp_path / "config.json").studies
    assert [*studies["passives"].contrasts, *studies["passives"].stimulus_contrasts] == ["mine", "passive_drop"]
    assert studies["islands"].stimulus_contrasts["licensing"].by == ["frozen"]
