"""The job that shows a study's edits on its own sentences, since a paper may not reprint those of a corpus."""

from itertools import islice
from pathlib import Path

import pandas as pd

from rearing.corpus.parser import Parser
from rearing.edits.auditing.preview import outcomes
from rearing.edits.changing.plan import ParsedCorpus, plan_actions
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector, Edit
from rearing.io.stored import write_measurement
from rearing.report.examples import well_formed
from rearing.study.settings import Contrast

SENTENCES_A_CONTRAST = 50


def illustrate_edits(
    edits: dict[str, Edit],
    detectors: dict[str, Detector],
    pipeline: str,
    examples: list[str],
    stimuli: list[tuple[Contrast, Path]],
    out: Path,
) -> None:
    """Store the first sentence that each edit removes, changes or adds. An edit that touches none gets no row."""
    of_suites = (text for pair in stimuli for text in islice(well_formed(*pair), SENTENCES_A_CONTRAST))
    texts, parser, rows = list(dict.fromkeys(examples or of_suites)), Parser(pipeline), list[tuple[str, str, str]]()
    parsed = list(parser(texts))
    for name, edit in edits.items() if parsed else ():
        corpus = ParsedCorpus.of(parsed, parser, {one: build_detector(one, detectors) for one in edit.detectors})
        found = outcomes(plan_actions(name, edit.actions, edit.seed, corpus, strict=False), texts)
        touched = [(name, one.before, one.after) for one in found if one.before != one.after]
        shown = {row[1:] for row in rows}  # A wider edit is shown on what only it touches.
        rows += sorted(touched, key=lambda row: row[1:] in shown)[:1]
    write_measurement(out, pd.DataFrame(rows, columns=["edit", "before", "after"], dtype=str), settings={}, inputs={})
