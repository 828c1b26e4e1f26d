"""A layout is read rightly or refused, and the advice of a refusal works when it is followed."""

import json
import re

import pytest

from rearing.errors import RearingError
from rearing.io.tables import read_table
from rearing.suites.reader import read_suite


def written(folder, name, lines, declaration=None):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    (folder / name).write_text(f"{text}\n")
    if declaration:
        (folder / name).with_suffix(".yaml").write_text(f"{declaration}\n")
    return folder / name


def shown(path):
    """Each sentence as item/condition: region|region."""
    return [f"{s.item}/{s.condition}: {'|'.join(r.text for r in s.regions)}" for s in read_suite(path).sentences]


def refusal(path):
    with pytest.raises(RearingError, match=re.escape(path.stem)) as error:
        read_suite(path)
    return str(error.value)


def following_the_guess(path):
    target, settings = re.search(r"(?:save it as|add it to) (\S+):\n\n(.*)", refusal(path), re.DOTALL).groups()
    with open(target, "a") as file:  # noqa: PTH123
        file.write(settings)
    return shown(path)


GUESSED = {
    "labels in a text file": (
        "a.txt",
        ["sg;7;The vole digs, they say.", "pl;7;The voles dig, they say."],
        ["7/sg: The vole digs, they say.", "7/pl: The voles dig, they say."],
    ),
    "labels between bars": (
        "a.txt",
        ["7 | sg | The vole | digs.", "7 | pl | The voles | dig."],
        ["7/sg: The vole|digs.", "7/pl: The voles|dig."],
    ),
    "labels after the sentence": (
        "a.txt",
        ["The vole digs.,sg,7", "The voles dig.,pl,7"],
        ["7/sg: The vole digs.", "7/pl: The voles dig."],
    ),
    "a semicolon in each sentence": (
        "a.csv",
        ["7,sg,It digs; we wait.", "7,pl,They dig; we wait."],
        ["7/sg: It digs; we wait.", "7/pl: They dig; we wait."],
    ),
    "two versions with no header": (
        "a.tsv",
        ["die maus gräbt tief\tdie maus graben tief"],
        ["1/sentence_1: die maus gräbt tief", "1/sentence_2: die maus graben tief"],
    ),
    "a context after its target": (
        "a.csv",
        ["Set,Cond,Target,Context", "1,x,So the mud dried.,It was hot.", "1,y,So the mud dried.,It was wet."],
        ["1/x: It was hot.|So the mud dried.", "1/y: It was wet.|So the mud dried."],
    ),
    "a prime that is like its target": (
        "a.csv",
        ["ItemNo,Cond,prime,target", "1,x,Al gave Bo a hat.,Al gave Bo a map.", "1,y,Al gave a hat.,Al gave Bo a map."],
        ["1/x: Al gave Bo a hat.|Al gave Bo a map.", "1/y: Al gave a hat.|Al gave Bo a map."],
    ),
    "short regions under a title": (
        "a.csv",
        ["Pilot", "item_id,cond,who,does,where", "1,x,Voles,dig,under the shed.", "1,y,Voles,digs,under the shed."],
        ["1/x: Voles|dig|under the shed.", "1/y: Voles|digs|under the shed."],
    ),
    "several sentences": (
        "a.csv",
        ["item,condition,s1,s2", "1,x,It was hot.,So the mud dried."],
        ["1/x: It was hot.|So the mud dried."],
    ),
    "shuffled words with their numbers": (
        "a.csv",
        ["story,word,word_nr", "1,dig.,2", "1,Voles,1"],
        ["1/sentence: Voles dig."],
    ),
    "the bad key first": (
        "a.jsonl",
        [{"s_incorrect": "The vole dig.", "s_correct": "The vole digs."}],
        ["1/good: The vole digs.", "1/bad: The vole dig."],
    ),
    "keys that say nothing of goodness": (
        "a.jsonl",
        [{"one": "The vole dig.", "two": "The vole digs."}],
        ["1/one: The vole dig.", "1/two: The vole digs."],
    ),
    "an id that repeats": (
        "a.jsonl",
        [{"id": 1, "good": "It digs.", "bad": "It dig."}, {"id": 1, "good": "We dig.", "bad": "We digs."}],
        ["1/good: It digs.", "1/bad: It dig.", "2/good: We dig.", "2/bad: We digs."],
    ),
    "one column with a header": (
        "a.csv",
        ["Satz", "Als sie kam, grub er.", "Als er kam, grub sie."],
        ["1/sentence: Als sie kam, grub er.", "2/sentence: Als er kam, grub sie."],
    ),
}


@pytest.mark.parametrize("layout", GUESSED)
def test_a_guess_gives_the_right_sentences(tmp_path, layout):
    name, lines, sentences = GUESSED[layout]
    assert following_the_guess(written(tmp_path, name, lines)) == sentences


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.csv", ["story,word,cloze", "1,dig.,0.3", "1,deep,0.1", "1,Voles,0.2"]),
        ("a.csv", ["verb,subject,condition,item", "digs,the vole,x,1"]),
        ("a.csv", ["story,word,k", "1,Voles,1", "1,dig,3", "1,often,2", "1,here.,4"]),
        ("a.csv", ["id,cond,opening,probe", "1,x,It was very hot.,So the mud dried."]),
        ("a.jsonl", [{"id": 1, "noun_good": "A mole", "noun_bad": "A stone", "rest": "digs deep holes."}]),
        ("a.jsonl", [{"condition": "x", "end": "under the shed.", "item": 1, "subject": "The vole", "verb": "digs"}]),
    ],
)
def test_there_is_no_guess_where_the_text_is_in_doubt(tmp_path, name, lines):
    message = refusal(written(tmp_path, name, lines))
    assert "this guess" not in message
    assert "regions" in message


def test_a_word_with_what_precedes_it_is_pointed_to_prefix(tmp_path):
    lines = ["id,before,word,full", "1,Voles dig,deep.,Voles dig deep.", "1,Voles,dig,Voles dig deep."]
    assert refusal(written(tmp_path, "a.csv", lines)).endswith("`--text word --prefix before`.")


def test_advice_goes_to_the_yaml_that_is_read(tmp_path):
    written(tmp_path, "words.csv", ["nr,condition,a,b,notes", "1,x,Voles,dig.,ask Kim"])
    assert following_the_guess(written(tmp_path, "mine.yaml", ["table: words.csv", "item: '{nr}'"])) == [
        "1/x: Voles|dig."
    ]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt"])
@pytest.mark.parametrize(
    "lines",
    [
        ["die maus gräbt", "die mäuse graben"],
        ["voles dig", "vole dig"],
        ["Although it rained, we dug.", "However, 1,200 voles came; we left."],
        ["猫在睡觉。", "狗来了,猫跑了。"],
        ["A: Who dug it?", "B: A vole did."],
    ],
)
def test_one_column_with_no_header_is_a_list(tmp_path, suffix, lines):
    assert shown(written(tmp_path, f"a{suffix}", lines)) == [f"{n}/sentence: {text}" for n, text in enumerate(lines, 1)]


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
@pytest.mark.parametrize(
    "labels", [("1. ", "2. "), ("(1a) ", "(1b) "), ("good: ", "bad: "), ("1 a ", "1 b "), ("", "*")]
)
def test_labels_before_sentences_are_not_scored_unasked(tmp_path, suffix, labels):
    lines = [f"{label}The vole digs." for label in labels]
    path = written(tmp_path, f"a{suffix}", lines)
    written(tmp_path, "a.yaml", re.findall("write `(.*?)`", refusal(path)))
    assert [sentence.text for sentence in read_suite(path).sentences] == lines


def test_a_missing_column_is_named_beside_the_headers_own(tmp_path):
    path = written(tmp_path, "a.csv", [",left,right", "0,Voles dig.,Voles digs.", "1,Moles dig.,Moles digs."])
    with pytest.raises(RearingError, match=r"column 'stimulus'\. Choose from: left, right\.$"):
        read_table(path, ["stimulus"])


@pytest.mark.parametrize(
    ("numbers", "absent"), [("125", "words 3 to 4 are"), ("134", "word 2 is"), ("234", "word 1 is")]
)
def test_a_sentence_with_absent_words_is_refused(tmp_path, numbers, absent):
    lines = ["item,n,w", *(f"1,{n},{word}" for n, word in zip(numbers, ["Voles", "dig", "deep."], strict=True))]
    declaration = "condition: x\nword_a_row:\n  word: w\n  order: n"
    message = refusal(written(tmp_path, "a.csv", lines, declaration))
    assert f"{absent} absent" in message
    advice = re.findall("put `(.*?)`", message)[0]
    assert shown(written(tmp_path, "a.csv", lines, f"{declaration}\n  {advice}")) == ["1/x: Voles dig deep."]


def test_words_may_be_numbered_on_through_the_sentences(tmp_path):
    lines = ["item,n,w", "1,0,Voles", "1,1,dig.", "2,2,Owls", "2,3,wait."]
    path = written(tmp_path, "a.csv", lines, "condition: x\nword_a_row: {word: w, order: n}")
    assert shown(path) == ["1/x: Voles dig.", "2/x: Owls wait."]


CLAUSES = ["1,a,the vole,digs", "1,b,the voles,digs", "2,a,the owl,waits", "2,b,the owls,waits"]


@pytest.mark.parametrize(
    ("factor", "levels"),
    [
        ("number", ["one", "many", "one", "many"]),
        ("attractor", ["Sg", "Pl", "Sg", "Pl"]),
        ("plausibility", ["high", "low", "low", "high"]),
        ("stimmig", ["ja", "nein", "ja", "nein"]),
        ("kind", ["subject relative", "object relative"] * 2),
        ("verb_class", ["motion", "motion", "state", "state"]),
    ],
)
def test_a_factor_after_unpunctuated_regions_is_not_scored(tmp_path, factor, levels):
    lines = [f"item,condition,subject,verb,{factor}", *map(",".join, zip(CLAUSES, levels, strict=True))]
    path = written(tmp_path, "a.csv", lines)
    assert f"{factor} holds the levels of a factor" in refusal(path)
    assert following_the_guess(path)[1] == "1/b: the voles|digs"
    assert [sentence.factors[factor] for sentence in read_suite(path).sentences] == levels


@pytest.mark.parametrize(
    "lines",
    [
        ["item,condition,a,b", "1,good,The vole,is", "1,bad,The vole,are", "2,good,The owl,is", "2,bad,The owl,are"],
        ["item,condition,a,verb", "1,sg,The vole,is", "1,pl,The voles,are", "2,sg,The owl,is", "2,pl,The owls,are"],
        ["item,condition,topic,rest", "1,x,Voles,we like", "1,y,Owls,we like"],
        ["item,condition,context,sentence", "1,x,It was hot.,The mud dried.", "1,y,It was wet.,The mud dried."],
    ],
)
def test_regions_that_resemble_factors_are_scored(tmp_path, lines):
    texts = [" ".join(line.split(",")[2:]) for line in lines[1:]]
    assert [sentence.text for sentence in read_suite(written(tmp_path, "a.csv", lines)).sentences] == texts


def test_a_terminals_colour_codes_are_not_scored(tmp_path):
    assert "line 1: its text has the control character" in refusal(written(tmp_path, "a.txt", ["\x1b[1mVoles dig."]))
