import csv
from collections import Counter

import numpy as np
import pytest

from benchmarks.detectors import aann_accuracy
from editing import CONFIG, DECLARED, counts, texts
from helpers import QUICK, ROOT, SMALL, shipped_study, train, with_scores
from rearing.corpus.articles import indefinite_article
from rearing.edits import job
from rearing.edits.changing.reorder import rewrite
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector
from rearing.errors import RearingError
from rearing.scoring.loading import load_model, unigram_counts, unigram_model
from rearing.scoring.regions import Layout, score_table
from rearing.sources.settings import PretrainedModel
from rearing.study.contrasts import ItemValues
from rearing.suites.reader import read_suite
from resources.constructions import AANN, DETECTORS, match_tags
from studies.aann.measures import forms_by_state
from toy_corpus import ADJECTIVES, NUMERALS, TIMES

ANAN, NAAN = ["article", "numeral", "adjective", "noun"], ["numeral", "adjective", "article", "noun"]


def test_the_detector_accepts_each_of_babylms_spans(mirror):
    with (mirror / "misra2024/babylm_aanns.csv").open(newline="") as file:
        tags = [row["pos"].split() for row in csv.DictReader(file)]
    found = [[match.span for match in match_tags(AANN, [""] * len(some), some)] for some in tags]
    assert len(found) == 2448
    assert found == [[(0, len(some))] for some in tags]


def test_the_detector_on_the_authors_test_sample(mirror):
    right, found, gold = aann_accuracy("test")
    assert (right >= 17, gold) == (True, 18)
    assert right / found >= 17 / 25


@pytest.mark.parametrize(
    ("name", "hit", "miss"),
    [
        ("aann", "We spent a beautiful five days there.", "We spent five beautiful days there."),
        ("dt_ann", "We spent the last five days there.", "We spent the five days there."),
        ("a_few", "We waited a few days.", "We waited a day."),
        ("measure_singular", "Five dollars is plenty.", "Five dollars are on the table."),
        ("article_adjective", "It was a long day.", "It was the long day."),
        ("article_numeral", "It cost a hundred dollars.", "It cost five dollars."),
        ("passive", "The plate was dropped.", "The plate dropped."),
        ("embedded_question", "I know what she bought.", "What did she buy?"),
    ],
)
def test_detectors(parser, name, hit, miss):
    assert [bool(build_detector(name, DECLARED)(sentence)) for sentence in parser([hit, miss])] == [True, False]


def test_patterns_have_slots_and_combine(parser):
    slots = [{"slot": "adjectives", "match": [{"TAG": "JJ", "OP": "+"}]}, {"slot": "noun", "match": [{"POS": "NOUN"}]}]
    declared = {
        "modified": Detector(tokens=slots),
        "plain": Detector(difference=["modified", "passive"]),
        "bad": Detector(tokens=[{"match": [{"TAGG": "JJ"}]}]),
    }
    active, passive = parser(["She has an old red car.", "An old car was sold."])
    assert (
        rewrite(active, build_detector("modified", declared)(active), ["noun", "adjectives"])
        == "She has a car old red."
    )
    assert [len(build_detector("plain", declared)(sentence)) for sentence in (active, passive)] == [1, 0]
    with pytest.raises(RearingError, match=r"detectors\.bad is not a valid spaCy pattern"):
        build_detector("bad", declared)


@pytest.mark.parametrize(
    ("text", "order", "expected"),
    [
        ("We spent an awful five days (there), didn't we?", ANAN, "We spent a five awful days (there), didn't we?"),
        ("We spent a long eight hours there.", ANAN, "We spent an eight long hours there."),
        ("We spent a long eight hours there.", NAAN, "We spent eight long an hours there."),
        ("“An extra three days passed,” he said.", NAAN, "“Three extra a days passed,” he said."),
        (
            "A good two weeks and another good three days passed.",
            ANAN,
            "A two good weeks and another three good days passed.",
        ),
        ("It took a long, hard ten years.", ANAN, "It took a ten long, hard years."),
    ],
)
def test_rewriting_puts_articles_capitals_and_spaces_right(parser, text, order, expected):
    sentence = next(parser([text]))
    assert rewrite(sentence, DETECTORS["aann"].detect(sentence), order) == expected


def test_articles():
    with_an = ["hour", "honest", "eight", "18", "11,000", "80", "unusual", "unimportant", "awful", "onerous", "FBI"]
    with_a = ["house", "one", "useful", "unique", "European", "180", "110", "US", "year", "once"]
    assert [word for word in with_an + with_a if indefinite_article(word) == "an"] == with_an


def test_removal_leaves_no_match_and_the_control_leaves_each(edit, toy, parser):
    def matches(folder):
        return Counter(sentence.text for sentence in parser(texts(folder)) if DETECTORS["aann"].detect(sentence))

    removal, control = (edit({"actions": [{action: "aann"}]}) for action in ("remove", "remove_random"))
    assert not matches(removal)
    assert matches(control) == matches(toy) != Counter()
    assert counts(control).loc["removed at random", "tokens"] == counts(removal).loc["removed", "tokens"]
    assert texts(control) != texts(edit({"actions": [{"remove_random": "aann"}], "seed": 1}))


def test_a_sentence_that_still_matches_is_removed_and_counted(edit):
    found = counts(edit({"actions": [{"rewrite": "aann", "order": ["article", "adjective", "numeral", "noun"]}]}))[
        "sentences"
    ]
    assert (found["removed after rewriting"], found["rewritten"]) == (found["matched"], 0)


def test_a_match_that_slips_through_fails_the_job(edit, monkeypatch):
    even_out = job.even_out

    def leaky(plan, *arguments):
        lengths = even_out(plan, *arguments)
        plan.refill.append(np.array([min(plan.hits["aann"])]))
        return lengths

    monkeypatch.setattr(job, "even_out", leaky)
    with pytest.raises(RearingError, match="aann still matches"):
        edit(CONFIG["edits"]["no_aann"])


def test_the_search_without_tags_lists_what_a_detector_missed(edit):
    narrow = Detector(union=["aann"], where={"noun": ["day"]}, search=r"an? \w+ (two|three) \w+s")
    with (edit({"actions": [{"remove": "narrow"}]}, {"narrow": narrow}) / "audit/survivors.csv").open() as file:
        nouns = {row["candidate"].split()[-1] for row in csv.DictReader(file)}
    assert nouns == set(TIMES) - {"days"}


def test_an_edit_that_matches_nothing_says_so(edit):
    with pytest.raises(RearingError, match="measure_singular matches no sentence"):
        edit({"actions": [{"remove": "measure_singular"}]})


def test_the_halves_of_experiment_3_are_equal_in_size_and_differ_in_variety(edit, parser):
    kept = []
    for name in ("low_all", "high_all"):
        sentences = parser(texts(edit(CONFIG["edits"][name])))
        kept.append([s.phrase(*match.span) for s in sentences for match in DETECTORS["aann"].detect(s)])
    assert len(kept[0]) == len(kept[1]) > 50
    assert len(set(kept[0])) < len(set(kept[1]))


def test_balancing_leaves_no_more_adjectives_than_numerals():
    from rearing.edits.changing.subsets import Keep, spared

    adjectives = dict(enumerate({"word": word} for word in ["good"] * 6 + ["big"] * 3 + ["odd"]))
    numerals = dict(enumerate(({"word": word} for word in ["two"] * 2 + ["six"]), 20))
    kept = spared(Keep(balanced_with="n"), adjectives, numerals, np.random.default_rng(0))
    assert Counter(adjectives[index]["word"] for index in kept) == {"good": 2, "big": 1}


def test_known_answer_removing_a_planted_construction_costs_accuracy_and_the_control_does_not(edit, toy, tmp_path):

    rows = [
        (adjective, numeral, TIMES[(i + j) % 6])
        for i, adjective in enumerate(ADJECTIVES)
        for j, numeral in enumerate(NUMERALS)
    ]
    (tmp_path / "words").mkdir()
    lines = "".join(f"{number}\tThe farmer waited\t{a}\t{n}\t{t}\n" for number, (a, n, t) in enumerate(rows))
    (tmp_path / "words/aann.tsv").write_text(f"item\tprefix\tadjective\tnumeral\tnoun\n{lines}")
    (tmp_path / "aann.yaml").write_bytes((ROOT / "studies/aann/suites/aann.yaml").read_bytes())
    layout = Layout(read_suite(tmp_path / "aann.yaml"))

    def accuracy(folder):
        found = []
        for seed in (1, 2, 3):
            trained = train(folder / "tokens", tmp_path / "m", SMALL, QUICK.model_copy(update={"epochs": 2}), seed)
            model = load_model(PretrainedModel(folder=trained), 0)
            scores = score_table(
                "m", model, layout, bos=True, unigram=unigram_model(model, unigram_counts(trained))
            ).assign(seed=0)
            forms = forms_by_state(ItemValues(shipped_study("aann"), with_scores({"aann": scores}), ["aann"], True))
            found.append(forms["sound"]["aann", "slor"].correct.mean())
        return 100 * np.mean(found)

    unedited, removed, control = map(
        accuracy, (toy, edit({"actions": [{"remove": "aann"}]}), edit({"actions": [{"remove_random": "aann"}]}))
    )
    print(f"accuracy: unedited {unedited:.1f}, removed {removed:.1f}, control {control:.1f}")
    assert unedited - removed >= 20
    assert abs(unedited - control) < 5
