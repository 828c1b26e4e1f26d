from contextlib import nullcontext

import pandas as pd
import pytest

from helpers import ROOT, shipped_study, suite_file
from rearing.errors import RearingError
from rearing.io.stored import read_measurement
from rearing.stats.estimates import Estimate
from rearing.study.checks import check_contrasts
from rearing.study.claims import Check, Claim, Claims, check_claims, declared_tests, load_claims, require_tests
from rearing.study.effects import Effects, Subject, flag_disagreement
from rearing.study.findings import judge_effect
from rearing.study.licensing import flag_drops_without_licensing
from rearing.study.settings import Study
from rearing.study.verdicts import judge_claims

PRESENT, ABSENT = Estimate(3, 2, 4, 1e-5), Estimate(0.0, -0.1, 0.1, 0.9)
VAGUE, REVERSED = Estimate(0.3, -2, 2.6, 0.8), Estimate(-3, -4, -2, 1e-5)


def table(*rows, words=1e8):
    effects = Effects()
    for role, test, result, *measure in rows:
        effects.add("robust", "own", (role, role), test, *(measure or ["local"]), result, deciding=not measure)
    return effects.table().assign(words=words)


def claims_of(study):
    return load_claims(ROOT / "studies" / study / "claims.yaml")


def judged(effects, claim):
    return (
        judge_claims("islands", claims_of("islands"), effects, ["robust"], ["own"])
        .query("part == '' and claim == @claim")
        .iloc[0]
    )


def both(test, result):
    return [(role, test, result) for role in ("gulordava", "google")]


@pytest.mark.parametrize(
    ("result", "if_claimed_present", "if_claimed_absent"),
    [
        (PRESENT, "replicated", "contradicted"),
        (ABSENT, "contradicted", "replicated"),
        (VAGUE, "inconclusive", "inconclusive"),
        (REVERSED, "contradicted", "replicated"),
        (PRESENT.flagged("the fit is not converged"), "inconclusive", "inconclusive"),
    ],
)
def test_verdicts(result, if_claimed_present, if_claimed_absent):
    assert judged(table(*both("intervening licensing", result)), 2).verdict == if_claimed_present
    assert judged(table(*both("subject_island drop subject", result)), 8).verdict == if_claimed_absent


def test_a_small_model_leaves_the_claim_not_run_with_its_estimate_in_the_note():
    rows = [("lstm", "intervening licensing", PRESENT), ("google", "intervening licensing", PRESENT)]
    row = judged(table(*rows, words=5e6), 2)
    assert (row.verdict, pd.isna(row.estimate)) == ("not run", True)
    assert "5,000,000 words" in row.note
    assert "3 [2, 4]" in row.note
    assert judged(table(*rows, words=1e8), 2).verdict == "replicated"


def test_a_model_that_is_left_out_leaves_the_claim_not_run():
    row = judged(table(("gulordava", "intervening licensing", PRESENT)), 2)
    assert row.verdict == "not run"
    assert "No scores for the Google LSTM" in row.note


def some_claims(*tests, **roles):
    """One claim for each list of tests."""
    checks = [[{"roles": list(roles) or ["m"], "tests": some}] for some in tests]
    numbered = {number: {"statement": "", "checks": some} for number, some in enumerate(checks, 1)}
    return Claims(roles=roles, margins={"local": 0.5}, claims=numbered)


def test_holms_family_is_the_claim():
    claims, marginal = some_claims(["a"], ["a", "b"]), Estimate(1, 0.1, 1.9, 0.03)
    effects = Effects(claims)
    for test in "abcde":
        effects.add("robust", "own", ("m", "m"), test, "local", marginal)
    assert list(judge_claims("s", claims, effects.table(), ["robust"])["verdict"]) == ["supported", "inconclusive"]
    assert list(effects.table()["family"]) == ["claim 1, claim 2", "claim 2", *["other tests"] * 3]
    assert list(effects.table()["p_adjusted"]) == pytest.approx([0.06, 0.06, 0.09, 0.09, 0.09])


@pytest.mark.parametrize(
    ("results", "verdicts"),
    [
        ([REVERSED, PRESENT], ["inconclusive", "contradicted", "supported"]),
        ([REVERSED, REVERSED], ["contradicted"] * 3),
        ([REVERSED], ["not run", "contradicted", "not run"]),
        ([], ["not run"]),
    ],
)
def test_one_model_neither_decides_a_claim_about_two_nor_is_hidden(results, verdicts):
    claims = some_claims(["t"], one={"name": "one"}, other={"name": "other"})
    effects = table(*((role, "t", result) for role, result in zip(("one", "other"), results, strict=False)))
    found = judge_claims("s", claims, effects, ["robust"])
    assert (list(found["verdict"]), list(found["part"])) == (verdicts, ["", "a", "b"][: len(verdicts)])


def test_a_reanalysis_stands_beside_a_claim_that_is_not_run():
    claims, effects = some_claims(["t"], m={"name": "m", "words": 10**8, "beside": ["theirs"]}), Effects()
    effects.add("robust", "own", Subject("m", "m", "reared", 10**6), "t", "local", VAGUE)
    effects.add("robust", "own", Subject("theirs", "theirs", "reanalysed"), "t", "local", PRESENT)
    found = judge_claims("s", claims, effects.table(), ["robust"])[["part", "verdict", "evidence"]]
    assert found.to_numpy().tolist() == [["", "not run", "reared"], ["a", "supported", "reanalysed"]]


@pytest.mark.parametrize(
    ("usual", "other", "verdict"),
    [
        (PRESENT, PRESENT, "supported"),
        (REVERSED, ABSENT, "contradicted"),
        (REVERSED, PRESENT, "inconclusive"),
        (PRESENT, VAGUE, "inconclusive"),
        (VAGUE, PRESENT, "inconclusive"),
    ],
)
def test_a_verdict_must_hold_under_each_choice(usual, other, verdict):
    effects = Effects()
    for choice, result in (("", usual), ("layer 6", usual), ("layer 8", other)):
        effects.add("robust", "own", ("m", "m"), "t", "local", result, choice=choice)
    found = judge_claims("s", some_claims(["t"]), effects.table(), ["robust"], choices=effects.choices()).iloc[0]
    assert (found.verdict, found.estimate, "Of 2 choices" in found.note) == (verdict, usual.estimate, True)


@pytest.mark.parametrize(("control", "verdict"), [(PRESENT, "replicated"), (VAGUE, "inconclusive")])
def test_an_island_claim_needs_licensing_in_its_control(control, verdict):
    effects = table(*both("subject_island licensing control", control), *both("subject_island drop subject", ABSENT))
    flag_drops_without_licensing(effects)
    assert judged(effects, 8).verdict == verdict


def test_measures_that_disagree_in_sign_decide_nothing():
    effects = table(*both("intervening licensing", PRESENT), ("google", "intervening licensing", REVERSED, "to_end"))
    flag_disagreement(effects, effects["analysis"] == "robust")
    assert judged(effects, 2).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("check", "result", "verdict"),
    [
        ({"expect": "negligible"}, REVERSED, "contradicted"),
        ({"expect": "negligible"}, ABSENT, "replicated"),
        ({"expect": "reversed"}, REVERSED, "replicated"),
        ({"above": 2.5}, PRESENT, "inconclusive"),
        ({"above": 5}, PRESENT, "contradicted"),
        ({"supports_only": True}, REVERSED, "inconclusive"),
    ],
)
def test_kinds_of_check(check, result, verdict):
    row = next(table(("m", "t", result)).itertuples())
    assert judge_effect(row, Check(roles=["m"], tests=["t"], **check), 0.5) == verdict


@pytest.mark.parametrize(("failing", "verdict"), [(1, "replicated"), (2, "contradicted")])
def test_most_means_three_of_four(failing, verdict):
    names = ["pp", "object", "adjunct_island", "wh_island"]
    rows = [("gpt2", f"{name} licensing control", ABSENT if name in names[:failing] else PRESENT) for name in names]
    claims = judge_claims(
        "filler_gap", claims_of("filler_gap"), table(*rows, ("gpt2", "wh_island drop whether", PRESENT)), ["robust"]
    )
    assert claims.query("claim == 1 and analysis == 'robust'")["verdict"].item() == verdict


def test_the_drop_of_one_half_rests_on_that_half():
    tests = {
        "licensing control": VAGUE,
        "filled_gap control": PRESENT,
        "filled_gap_drop whether": PRESENT,
        "drop whether": PRESENT,
    }
    effects = table(*(("m", f"wh_island {test}", result) for test, result in tests.items()))
    flag_drops_without_licensing(effects)
    assert list(effects["flag"]) == ["", "", "", "the control shows no licensing"]


def test_a_model_of_unknown_size_does_not_pass_for_a_large_one():
    rows = [("lstm", "intervening licensing", PRESENT), ("google", "intervening licensing", PRESENT)]
    row = judged(table(*rows, words=float("nan")), 2)
    assert row.verdict == "not run"
    assert "`words` are not given" in row.note


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[double_gap drop gapped]", "[double_gap drop gaped]", "claim 3: there is no test .*'double_gap drop gapped'"),
        ("adjunct_island *_gap_drop back", "adjunct_island *_gap_drop bak", "claim 5: there is no test"),
        ("roles: [ngram]", "roles: [ngrm]", "claim 4: there is no role 'ngrm'. Did you mean 'ngram'"),
        ("[gulordava, lstm]", "[gulordava, lsmt]", "roles.gulordava: there is no role 'lsmt'"),
        ("only: robust}", "measure: locl}", "claim 1: there is no margin for the measure 'locl'"),
    ],
)
def test_a_claim_that_names_what_does_not_exist_is_refused(tmp_path, old, new, message):
    study = shipped_study("islands")
    check_claims(study.file("claims.yaml"), study, study.roles, {})
    (tmp_path / "claims.yaml").write_text(study.file("claims.yaml").read_text().replace(old, new))
    with pytest.raises(RearingError, match=message):
        check_claims(tmp_path / "claims.yaml", study, study.roles, {})


@pytest.mark.parametrize(
    ("study", "findings"), [("filler_gap", 17), ("islands", 8), ("passives", 7), ("aann", 7), ("hierarchy", 8)]
)
def test_each_numbered_finding_has_a_rule_over_declared_tests_or_says_why_not(study, findings):
    claims, tests = claims_of(study), declared_tests(shipped_study(study))
    assert list(claims.claims) == list(range(1, findings + 1))
    without = {number: claim.not_run for number, claim in claims.claims.items() if not claim.checks}
    assert list(without) == ([5, 7] if study == "passives" else [])
    assert Claim(statement="").not_run not in without.values()
    require_tests(study, claims, tests)
    # The list of tests is true to the code: each that the archived run made is on it.
    assert set(read_measurement(ROOT / f"results/archive/analyses/{study}/effects.parquet")["test"]) <= set(tests)


@pytest.mark.parametrize(
    ("contrast", "test", "message"),
    [
        ({"by": "verb"}, "drop dropped", None),
        ({"by": "verb"}, "drop droped", "Did you mean 'drop dropped'"),
        ({"by": "verb", "where": {"verb": ["carried", "pushed"]}}, "drop dropped", "there is no test"),
        ({"by": "verbs"}, "drop", "no factor of passives called 'verbs'"),
        ({"by": "condition"}, "drop", "what the contrast compares"),
        ({"measure": "slor"}, "drop", "`margins` needs an entry for slor"),
    ],
)
def test_a_contrasts_levels_are_known_before_the_run(tmp_path, contrast, test, message):
    study = Study(contrasts={"drop": {"suite": "passives", "pair": ["active", "passive"], **contrast}})
    claims = f"margins: {{bits: 1}}\nclaims: {{1: {{statement: s, checks: [{{roles: [m], tests: [{test}]}}]}}}}"
    (tmp_path / "claims.yaml").write_text(claims)
    with pytest.raises(RearingError, match=message) if message else nullcontext():
        more_tests = check_contrasts("", study.contrasts, {"passives": suite_file("passives")})
        check_claims(tmp_path / "claims.yaml", study, ["m"], more_tests)
        assert len(more_tests["drop"]) == 28
