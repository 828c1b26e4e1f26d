"""`rearing preview`, and through it each recipe of docs/edits.md."""

import csv

import pytest
from typer.testing import CliRunner

from benchmarks.recipes import recipes
from helpers import run
from rearing.cli import app
from rearing.errors import RearingError
from rearing.workflow import preview

COPIES = 12


@pytest.fixture
def show(tmp_path, monkeypatch, pipeline, parser):
    """In an empty folder. Gives what was printed."""
    monkeypatch.chdir(tmp_path)
    for module in ("rearing.corpus.parser", "rearing.workflow.preview"):
        monkeypatch.setattr(f"{module}.Parser", lambda _: parser)  # loaded once
    (tmp_path / "parser.yaml").write_text(f"parser: {pipeline}")
    files = ["--configfile", "mine.yaml", "--configfile", "parser.yaml"]
    return lambda *arguments: CliRunner().invoke(app, ["preview", *arguments, *files], catch_exceptions=False).stdout


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_manual_has_each_of_the_fields_ten_recipes_and_the_way_out():
    assert len(recipes()) == 11
    assert max(len(recipe.yaml.splitlines()) for recipe in recipes()) <= 12


@pytest.mark.parametrize("recipe", recipes(), ids=lambda recipe: recipe.title)
def test_a_recipe_does_what_the_manual_shows(recipe, show, tmp_path):
    edits, lines = recipe.config(tmp_path).edits, [(line[0], line[2:]) for line in recipe.examples]
    (tmp_path / "text.txt").write_text(
        "".join(f"{text}\n" for mark, text in [(" ", "Hello."), *lines] if mark != "+") * COPIES
    )
    for name, edit in reversed(edits.items()):
        show(edit.dose.of if edit.dose else name, "--text", "text.txt", "--out", "out.csv")
        found = rows(tmp_path / "out.csv")
        assert list(found[0])[:3] == ["before", "after", "action"]
    changes = [(row["before"], row["after"]) for row in found if row["before"] != row["after"]]
    wanted = [
        (text, following if next_mark == "+" else "")
        for (mark, text), (next_mark, following) in zip(lines, [*lines[1:], (" ", "")], strict=True)
        if mark == "-"
    ]
    if not wanted:
        assert ("", lines[0][1]) in changes
    else:
        keep = next(iter(edits.values())).actions[0].keep
        assert sorted(changes) == sorted(wanted * (COPIES - round(COPIES * keep.share) if keep else COPIES))


def test_it_prints_counts_marks_and_parses_and_parses_a_text_once(show, tmp_path, monkeypatch):
    next(recipe for recipe in recipes() if "dative" in recipe.title).lay_out(tmp_path)
    (tmp_path / "text.txt").write_text("She gave him a book.\nShe gave him back a long letter.\nIt rained.\n")
    printed = show("prepositional", "--text", "text.txt")
    assert "double_object matches 2 sentences (66.7%).\n1 of its 2 matches are passed over." in printed
    assert "  - She gave [him a book].\n  + She gave [a book to him]." in printed
    assert "passed over: words between the slots: 1 sentence" in printed
    assert "him   he     PRON   PRP  dative  gave (2)" in show("--parse", "She gave him a book.")
    monkeypatch.setattr(preview, "write_parse", None)
    assert show("prepositional", "--text", "text.txt") == printed
    (tmp_path / "text.txt").write_text("It snowed.\n")
    with pytest.raises(TypeError, match="not callable"):  # A changed text is parsed again.
        show("prepositional", "--text", "text.txt")


@pytest.mark.parametrize(
    ("detector", "message"),
    [
        ("{tokens: [{match: [{TAGG: JJ}]}]}", "not a valid spaCy pattern"),
        ("{tokens: [{match: [{LOWER: {REGEX: '('}}]}]}", "not a valid spaCy pattern"),
        ("{tokens: [{match: [{POS: NOUN, OP: '++'}]}]}", "not a valid spaCy pattern"),
        (
            "{dependency: [{RIGHT_ID: a, RIGHT_ATTRS: {}}, {LEFT_ID: z, REL_OP: '>', RIGHT_ID: b, RIGHT_ATTRS: {}}]}",
            "not a valid",
        ),
        (
            "{dependency: [{RIGHT_ID: a, RIGHT_ATTRS: {}}, {LEFT_ID: a, REL_OP: '>>>', RIGHT_ID: b, RIGHT_ATTRS: {}}]}",
            "not a valid",
        ),
        ("{dependency: [{RIGHT_ID: a}]}", "not a valid"),
        ("{dependency: [{RIGHT_ID: a, RIGHT_ATTRS: {DEP: obj}}]}", "not UD's: use dobj"),
        ("{tokens: [{match: [{POS: {IN: [NOUNS]}}]}]}", "Did you mean 'NOUN'"),
        ("{tokens: [{match: [{ENT_TYPE: PERSON}]}]}", "no entities"),
        ("{tokens: [{match: [{_: {foo: 1}}]}]}", "no entities or extensions"),
        ("{union: [pasive]}", "Did you mean 'passive'"),
        ("{union: [passive], without: {noun: {DEP: aux}}}", "no slot 'noun'"),
    ],
)
def test_a_bad_pattern_is_refused_before_the_text_is_read(show, tmp_path, detector, message):
    (tmp_path / "mine.yaml").write_text(f"detectors: {{d: {detector}}}\nedits: {{e: {{actions: [{{remove: d}}]}}}}")
    with pytest.raises(RearingError, match=f"^mine.yaml or parser.yaml: detectors.d.*{message}"):
        show("e", "--text", "no such file.txt")


def test_with_no_text_it_samples_the_scales_corpus(tmp_path, pipeline):
    (tmp_path / "mine.yaml").write_text(f"parser: {pipeline}")
    printed = run(tmp_path, "rearing", "preview", "fict-agr-pp-mod", "--configfile", "mine.yaml", "--sample", 100)
    assert "on a sample of State of the Union addresses: 100 sentences" in printed
    assert "\nremove: " in printed
