"""Text in other languages than English: its sentences, its capitals, and what is refused. All is model-written."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from rearing.corpus.parsed import read_whole
from rearing.corpus.parser import _record, write_parse
from rearing.corpus.readers import read_sentences
from rearing.corpus.sentences import split_prose
from rearing.corpus.settings import Text
from rearing.corpus.store import Row
from rearing.edits.changing.plan import ParsedCorpus, plan_actions
from rearing.edits.check import check_edits
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.text import tidy

TEXTS = {
    "German guillemets": "Es regnete.|»Bleibst du hier?«|Keiner sprach.|»Nein!« rief sie.|»Geh.|Ich warte.«|Er ging.",
    "German low quotes": "Der Zug hielt.|„Sind wir da?“|Sie nickte.|„Gut“, sagte er.|Sie sagte „nie“.|Das half.",
    "German numbers": "Sie kam am 9. November an.|Im 18. und 19. Jahrhundert war das anders.|Er wurde 40.|Dann zog "
    "er in die 2. Etage.|Das war 1989.|Es gab u. a. Käse bzw. Obst von Dr. Lang.",
    "German in lower case": "wir kommen am 5. mai.|es gibt z. b. suppe.|»nein!« rief sie.|wer weiß?",
    "Spanish": "Cayó la noche.|¿Quién llama?|¡Abre ya!|El Sr. Mora esperó.|«Soy yo».|—¿Tú? —dijo ella.",
    "French": "La nuit tombe.|« Qui frappe ? »|M. Leroy ouvre au Dr. Blanc.|« Entrez ! » dit-il.|Personne n'entre.",
    "Russian": "Стемнело.|«Кто стучит?»|Это был А. П. Орлов, т. е. наш сосед.|— Войдите! — сказала она.",
    "Czech": "Vlak přijel 5. května večer.|„Kde jsi byl?“|Nikdo neodpověděl.",
    "Swedish": "Tåget stannade vid stationen.|»Är vi framme?»|Hon åt t.ex. soppa.",
    "Dutch": "De trein stopte bij het station.|'s Morgens regende het.|Niemand wist het.",
    "Greek": "Ποιος χτυπάει την πόρτα;|Κανείς δεν απάντησε.",
    "English with guillemets": "The train stopped.|«Are we there?»|Mr. Lee said nothing.",
    "English numbers": "The score was 3.|October had been a poor month for the team.|So say I.|It ended.",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("format", ["auto", "paragraphs"])
def test_sentences_are_split_by_the_rules_of_the_texts_language(tmp_path, name, format):
    (tmp_path / "a.txt").write_text(TEXTS[name].replace("|", " ") + "\n")
    assert list(read_sentences(Text(path=tmp_path / "a.txt", format=format))) == TEXTS[name].split("|")


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.jsonl", '{{"text": "{}"}}\n'), ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n")],
    ids=["records", "subtitles"],
)
def test_so_are_those_of_other_formats(tmp_path, name, layout):
    (tmp_path / name).write_text(layout.format(TEXTS["German numbers"].replace("|", " ")))
    assert list(read_sentences(Text(path=tmp_path / name))) == TEXTS["German numbers"].split("|")


def test_a_language_that_is_named_decides(tmp_path):
    (path := tmp_path / "a.txt").write_text("Am 2. Tag.\n")
    assert list(read_sentences(Text(path=path, language="de-AT"))) == ["Am 2. Tag."]
    assert list(read_sentences(Text(path=path, language="en"))) == ["Am 2.", "Tag."]
    with pytest.raises(ValueError, match="no language's code"):
        Text(path=path, language="German")


@given(st.text(st.sampled_from("aBß3 .!?\"'»«„“¿(。\n\u00a0")), st.sampled_from(["de", "fr", "en", "sw"]))
def test_splitting_loses_no_text(text, language):
    assert "".join(split_prose(text, language)).replace(" ", "") == tidy(text).replace(" ", "")


def parsed(language, annotated):
    """Each word is written `word/POS/dep/head`, with a leading + where no space stands before it."""
    words, pos, deps, heads = zip(*(word.split("/") for word in annotated.split()), strict=True)
    spaces = [not word.startswith("+") for word in words[1:]] + [False]
    words = [word.removeprefix("+") for word in words]
    annotations = {"pos": list(pos), "tags": list(pos), "deps": list(deps), "heads": list(map(int, heads))}
    return _record(Doc(spacy.blank(language).vocab, words, spaces, lemmas=words, **annotations))


def node(slot, label):
    return {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": slot, "RIGHT_ATTRS": {"DEP": label}}


VERB = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
DETECTORS = {"clause": Detector(dependency=[VERB, node("subject", "sb")])}
SWAP = {"rewrite": "clause", "phrases": ["subject"], "to": "{verb} {subject}"}
ORDER = {"rewrite": "clause", "order": ["verb", "subject"]}
OWLS = "Eulen/NOUN/sb/1 jagen/VERB/ROOT/1 +./PUNCT/punct/1"
THE_OWL = "Die/DET/nk/1 Eule/NOUN/sb/2 jagt/VERB/ROOT/2 +./PUNCT/punct/2"


@pytest.mark.parametrize(
    ("language", "sentence", "action", "wanted"),
    [
        ("de", OWLS, SWAP, "Jagen Eulen."),
        ("de", OWLS, ORDER, "Jagen Eulen."),
        ("de", OWLS, {"permute": "reverse"}, "Jagen Eulen."),
        ("de", THE_OWL, SWAP, "Jagt die Eule."),
        ("de", THE_OWL, ORDER, "Die jagt Eule."),
        ("de", THE_OWL, {"permute": "reverse"}, "Jagt Eule die."),
        ("de", "Anna/PROPN/sb/1 lacht/VERB/ROOT/1", SWAP, "Lacht Anna"),
        ("de", "Wenn/SCONJ/cp/2 Sie/PRON/sb/2 gehen/VERB/ROOT/2", ORDER, "Wenn gehen Sie"),
        ("de", OWLS, SWAP | {"to": "{subject} {verb} an Bächen"}, "Eulen jagen an Bächen."),
        ("de", "Ruf/X/ROOT/0 +:/X/p/0 »/X/p/4 +Er/PRON/sb/4 kommt/VERB/oc/0", SWAP, "Ruf: »Kommt er"),
        ("de", "„/PUNCT/p/1 +Faust/PROPN/sb/3 +“/NOUN/p/1 endet/VERB/ROOT/3", SWAP, "Endet „Faust“"),
        ("de", "Fremde/ADJ/sb/1 warten/VERB/ROOT/1", SWAP, "Warten Fremde"),
        ("de", "Wer/PRON/sb/1 ruht/VERB/sb/2 rostet/VERB/ROOT/2", SWAP, "Rostet ruht wer"),
        ("it", "I/DET/det/1 gufi/NOUN/sb/2 volano/VERB/ROOT/2", SWAP, "Volano i gufi"),
        (
            "es",
            "Búhos/NOUN/sb/1 vuelan/VERB/ROOT/1",
            SWAP | {"to": "{verb} a {subject} a Ávila"},
            "Vuelan a búhos a Ávila",
        ),
        ("es", "Va/AUX/x/3 a/ADP/x/3 Pablo/PROPN/sb/3 ir/VERB/ROOT/3", ORDER, "Va a ir Pablo"),
    ],
)
def test_only_the_first_words_capital_changes_and_no_english_article_is_made(language, sentence, action, wanted):
    sentence, (action,) = parsed(language, sentence), Edit(actions=[action]).actions
    assert action.change(sentence, build_detector("clause", DETECTORS)(sentence), "").text == wanted


def test_an_added_template_keeps_the_german_an():
    edit = Edit(actions=[{"add": "Wir warten an {place}.", "words": {"place": ["der Ecke"]}}])
    plan = plan_actions("e", edit.actions, 0, ParsedCorpus.of([parsed("de", OWLS)], list, {}), strict=False)
    assert list(plan.texts.values()) == ["Wir warten an der Ecke."]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    spacy.blank("de").to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return str(folder)


@pytest.mark.parametrize(
    "action",
    [
        SWAP | {"to": "{subject} {verb:VBD}"},
        SWAP | {"to": "{subject:acc} {verb}"},
        SWAP | {"to": "{subject} {'ruhen':like=verb}"},
        {"add": "Zwei {noun:NNS} ruhen.", "words": {"noun": ["Eule"]}},
    ],
)
def test_english_forms_of_another_languages_words_are_refused(german, action):
    check_edits({"swap": Edit(actions=[SWAP])}, DETECTORS, german)
    with pytest.raises(RearingError, match=r"edits\.e: .*only English can be inflected.*'de'"):
        check_edits({"e": Edit(actions=[action])}, DETECTORS, german)


def test_the_stored_parse_knows_its_language(german, tmp_path):
    write_parse([Row("Eulen jagen.", "", 0, 2, 0)], 2, german, {}, tmp_path / "parse.parquet")
    assert [sentence.language for sentence in read_whole(tmp_path / "parse.parquet")] == ["de"]


@pytest.mark.parametrize(
    ("attributes", "advice"),
    [({"DEP": "neg", "OP": "!"}, "`without: {verb: {DEP: neg}}`"), ({"DEP": "neg", "op": "?"}, "`union`")],
)
def test_an_operator_in_a_dependency_node_is_refused(attributes, advice):
    detector = Detector(dependency=[VERB, node("other", "neg") | {"RIGHT_ATTRS": attributes}])
    with pytest.raises(RearingError, match=f"detectors.d: the node 'other'.*{advice}"):
        build_detector("d", {"d": detector})


def test_the_advice_for_a_negated_node_works():
    detect = build_detector("d", {"d": Detector(dependency=[VERB], without={"verb": {"DEP": "neg"}})})
    assert detect(parsed("en", "Owls/NOUN/nsubj/1 hunt/VERB/ROOT/1"))
    assert not detect(parsed("en", "Owls/NOUN/nsubj/2 never/ADV/neg/2 hunt/VERB/ROOT/2"))
    with pytest.raises(RearingError, match=r"without\.verb describes one word"):
        build_detector("d", {"d": Detector(dependency=[VERB], without={"verb": {"DEP": "neg", "OP": "!"}})})
