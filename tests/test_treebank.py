"""Detectors against people's trees."""

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from helpers import experiment_of, run
from rearing.corpus.brackets import read_trees, tree_search
from rearing.edits.auditing.treebank import compare_with_trees
from rearing.edits.settings import Detector
from rearing.errors import RearingError
from rearing.stats.detection import recall_and_precision

TREES = """A line about the corpus.
(ROOT
  (SBARQ (WHNP-1-<INANIM> (WP what))
    (SQ (AUX do) (NOT n't) (NP (PRP you)) (VP (VB like) (NP (-NONE-ABAR-WH- *T*-1)))) (. ?)))

( (SBARQ (WHNP (WP who)) (SQ (VBD came)) (. ?)))
(S (NP (PRP i)) (VP (VBP know) (SBAR (WHNP (WP what)) (S (NP (NNP Rin_tin_tin)) (VBD ate)))) (. .))
(S (NP (NP (DT the) (NN café)) (SBAR (WHNP (WP *NULL*)) (S (PRP we) (VBD saw)))) (VBD shut) (. .))
"""
WHAT = {"what": Detector(tokens=[{"match": [{"LOWER": "what"}]}], trees="/^SBARQ/ < /^WH/")}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_tree_gives_its_words_as_they_were_said(tmp_path, encoding, newline):
    (path := tmp_path / "a.mrg").write_text(TREES, encoding, newline=newline)
    assert [tree[:2] for tree in read_trees(path)] == [
        (2, "What don't you like?"),
        (6, "Who came?"),
        (7, "I know what Rin tin tin ate."),
        (8, "The café we saw shut."),
    ]


def test_a_few_broken_trees_are_left_out_and_many_are_refused(tmp_path, caplog):
    (path := tmp_path / "a.mrg").write_text("(S (NP (PRP we)) (VBD won))\n" * 30 + "(S (NP (PRP we) (VBD won))\n")
    assert len(read_trees(path)) == 30
    assert "1 of 31 trees have broken brackets, the first at line 31" in caplog.text
    for text, cause in (("(S (NP (PRP we))\n(VBD won))\n", "must be indented"), ("1\tWe\twe\tPRON\n", "has no tree")):
        path.write_text(text)
        with pytest.raises(RearingError, match=f"a.mrg.* {cause}"):
            read_trees(path)


@pytest.mark.parametrize("pattern", ["NP <", "/(/ < NP"])
def test_a_bad_pattern_is_refused_by_name(pattern):
    with pytest.raises(RearingError, match=r"detectors\.mine\.trees is not a valid TGrep2 pattern"):
        tree_search("detectors.mine.trees", pattern)


def test_each_sentence_is_counted_by_what_the_detector_and_its_tree_say(tmp_path, pipeline):
    (path := tmp_path / "a.mrg").write_text(TREES)
    counts, disagreements = compare_with_trees([path], ["what"], WHAT, pipeline)
    assert counts.to_numpy().tolist() == [["what", "a.mrg", 4, 1, 1, 1]]
    assert disagreements[["line", "fault"]].to_numpy().tolist() == [[6, "missed"], [7, "false"]]
    with pytest.raises(RearingError, match="'SBARQ < WH' fits no tree"):
        compare_with_trees([path], ["what"], {"what": WHAT["what"].but(trees="SBARQ < WH")}, pipeline)


def test_recall_and_precision_have_wilsons_intervals():
    counts = pd.DataFrame({"detector": "d", "file": ["a", "b"], "both": [40, 5], "missed": [4, 1], "false": [10, 5]})
    found = recall_and_precision(counts).set_index(["file", "measure"])[["estimate", "low", "high"]]
    for place, (right, of) in {("(all)", "recall"): (45, 50), ("b", "precision"): (5, 10)}.items():
        assert found.loc[place].tolist() == pytest.approx([right / of, *proportion_confint(right, of, method="wilson")])


def test_a_preview_holds_a_shipped_edit_against_a_treebank_with_no_config(tmp_path, pipeline):
    (tmp_path / "a.mrg").write_text(TREES)
    (tmp_path / "parser.yaml").write_text(f"parser: {pipeline}")
    options = ("--configfile", "parser.yaml", "--treebank", "a.mrg", "--out", "faults.csv")
    printed = run(tmp_path, "rearing", "preview", "no_matrix_questions", *options)
    assert "recall 100.0% [34.2%, 100.0%], 2 of 2" in printed
    assert "Wrote 0 disagreements" in printed


@pytest.mark.long
def test_the_shipped_detectors_reach_their_aims_on_speech_whose_faults_were_never_read(mirror, pipeline):
    aims = {"spoken_matrix_question": 0.95, "spoken_embedded_question": 0.93, "spoken_relative_clause": 0.75}
    files = [mirror / "childes_treebank/brown-adam4up.parsed"]
    counts, _ = compare_with_trees(files, list(aims), experiment_of().detectors(aims), pipeline)
    found = recall_and_precision(counts).pivot(index="detector", columns="measure", values="estimate")
    assert (found["recall"][list(aims)] >= list(aims.values())).all()
    assert found["precision"].min() >= 0.6
