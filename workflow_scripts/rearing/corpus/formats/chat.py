"""CHAT transcripts, as CHILDES has them: an utterance is a sentence as it was said, without codes or retracings."""

import re
from collections.abc import Iterator

import pylangacq

from rearing.corpus.passages import Passage, TextFile, documents
from rearing.corpus.sentences import as_one_sentence
from rearing.errors import RearingError
from rearing.progress import log

NOT_WORDS = frozenset({"xxx", "yyy", "www", "xx", "yy", "0"})  # unintelligible, untranscribed, or an action alone
TERMINATOR = re.compile(r"\+[^\w\s]*?([.?!])")  # such as +... for trailing off
MARKS = {"‡": ",", "„": ","}
# pylangacq would put the transcriber's "ran" for the child's "runned [: ran]", and keep a stutter or a breath.
NOT_SAID = re.compile(r"\[::?\s[^\[\]]*\]|↫[^↫\s]*↫|∙[hH]+\b")
# Conversation analysis marks pitch, voice, pace and overlap. Its laugh and yawn are Greek letters, in Latin words.
DELIVERY = re.compile(r"[⌈⌉⌊⌋]\d?|[↑↓⇗↗→↘⇘∞≈≋≡∙°◉∆∇⁎⁇▁▔☺♋∬∮∲§∾⁑↻≠⤇⤆ˈˌ]|(?<=[a-zA-Z])[ἩΫ]|[ἩΫ](?=[a-zA-Z])")
# doggie@c marks a child's form, go$v a part of speech, no:: a drawl, ba^nana a pause, # a prefix and ~ a clitic.
WORD_CODES = re.compile(r"(?<=.)[@$].*|[:^#~]")
# pylangacq passes over an utterance whose speaker lacks the star or the colon.
NO_SPEAKER = re.compile(r"^(?:\*(?![^\s:]+ ?:)|[^*%@\s]\S*:\t).*", re.MULTILINE)


def read(file: TextFile) -> Iterator[Passage]:
    transcript = DELIVERY.sub("", NOT_SAID.sub("", "".join(file.lines())))
    if line := NO_SPEAKER.search(transcript):
        raise RearingError(f"{file.name}: {line[0][:60]!r} should open with its speaker, as in `*MOT:` and a tab.")
    try:
        chat = pylangacq.CHAT.from_strs([transcript], strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise RearingError(f"{file.name} is not valid CHAT: {error}") from error
    utterances = [utterance for utterance in chat.utterances() if utterance.participant]
    if not utterances:
        raise RearingError(f"{file.name} has no utterance, which in CHAT is a line such as `*MOT:`, a tab and words.")
    wanted = {speaker.upper() for speaker in file.settings.speakers}
    present = {str(utterance.participant).upper() for utterance in utterances}
    chosen = (wanted or present) - {speaker.upper() for speaker in file.settings.without_speakers}
    if not chosen & present:
        log.warning("%s has none of the speakers asked for, only %s", file.name, ", ".join(sorted(present)))
    texts = (
        _text([token.word for token in u.tokens or ()]) for u in utterances if str(u.participant).upper() in chosen
    )
    return documents(file.name, texts, blocks=file.alone, split=as_one_sentence)


def _text(tokens: list[str]) -> str:
    words = []
    for token in tokens:
        if terminator := TERMINATOR.fullmatch(token):
            words.append(terminator[1])
        elif token not in NOT_WORDS and not token.startswith(("+", "&")):
            # ice+cream and Mr_Bear are compounds.
            words.append(MARKS.get(token) or re.sub("[+_]", " ", WORD_CODES.sub("", token)))
    return " ".join(words) if any(map(str.isalnum, "".join(words))) else ""
