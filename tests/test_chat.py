"""A CHAT transcript gives the words that were said, and none of its codes."""

import pytest

from rearing.corpus.readers import read_sentences
from rearing.corpus.settings import Text
from rearing.errors import RearingError


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("she goed [: went] [* m] out .", "she goed out ."),
        ("two mouses [:: mice] hid .", "two mouses hid ."),
        ("<lemme see> [: let me\n\tsee] it .", "lemme see it ."),
        ("gonna [: going to] [/] gonna [: going to] fall !", "gonna fall !"),
        ("my ↫k-k-k↫kite tore .", "my kite tore ."),
        ("∇so slow∇ ☺isn't it☺ ↘", "so slow isn't it"),
        ("°&-um xxx hush° ∙hh ⁎now⁎ ≈", "hush now"),
        ("+≋ ⌊2 over here⌋2 ↑plea:se .", "over here please ."),
        ("the ice+cream go$v plop@o fuἩnny .", "the ice cream go plop funny ."),
        ("Ἡ γάτα τρώει .", "Ἡ γάτα τρώει ."),
    ],
)
def test_an_utterance_is_what_was_said(tmp_path, line, said):
    (tmp_path / "a.cha").write_text(f"@UTF8\n@Begin\n*CHI:\t{line}\n@End\n")
    assert list(read_sentences(Text(path=tmp_path / "a.cha"))) == [said]


@pytest.mark.parametrize("speaker", ["FAT:", "*FAT"])
def test_an_utterance_with_a_damaged_speaker_is_not_lost(tmp_path, speaker):
    (tmp_path / "a.cha").write_text(f"@UTF8\n@Begin\n{speaker}\tlook up .\n*CHI:\ta kite .\n@End\n")
    with pytest.raises(RearingError, match=r"a\.cha.*look up.*should open with its speaker"):
        list(read_sentences(Text(path=tmp_path / "a.cha")))
