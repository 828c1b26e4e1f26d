"""`rearing preview`: find the edit and a text, parse that once, and show the edit's work with no DAG."""

import heapq
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from rearing.corpus.parsed import Parsed, read_whole
from rearing.corpus.parser import Parser, write_parse
from rearing.corpus.readers import list_parts
from rearing.corpus.settings import Text
from rearing.corpus.store import Row
from rearing.edits.auditing.preview import outcomes, parse_table, report
from rearing.edits.auditing.survivors import warn_of_misses
from rearing.edits.auditing.treebank import compare_with_trees, treebank_files
from rearing.edits.changing.plan import ParsedCorpus, plan_actions
from rearing.edits.check import check_edits
from rearing.edits.doses import dosed_names
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Edit, Treebank
from rearing.errors import RearingError
from rearing.experiment.clashes import refuse_clashes
from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_config
from rearing.experiment.references import check_edit_references
from rearing.io.files import digest
from rearing.io.spreadsheet import write_csv
from rearing.layout import shipped
from rearing.models.settings import CorpusModel
from rearing.progress import log
from rearing.settings import merged, read_yaml, require
from rearing.stats.detection import ALL_FILES, recall_and_precision
from rearing.study.folder import STUDIES, StudyFolder, find_studies
from rearing.study.settings import Study
from rearing.workflow.inputs import Inputs
from rearing.workflow.jobs import SCRATCH
from rearing.workflow.steps import code

SAMPLE_SENTENCES = 5000
MOST_READ = 1_000_000  # sentences, shared among a corpus's files, from which the sample is drawn


def preview_config(files: Sequence[Path], scale: str | None = None) -> Config:
    """The project's, or outside a project the shipped one, with these files' changes."""
    layers: list[Any] = []
    for file in [path for path in [Path("config.yaml")] if path.exists()] + list(files):
        layers.append(given := read_yaml(file))
        if not isinstance(given, dict):
            raise RearingError(f"{file}: it must be a mapping of keys to values.")
    in_project = Path("config.yaml").exists() and "scales" in layers[0]
    config = layers.pop(0) if in_project else read_yaml(shipped() / "config.yaml")
    refuse_clashes(config, folders := _folders())
    for layer in (*layers, {"scale": scale} if scale else {}):
        config = merged(config, layer)
    return load_config(config, folders)


def _folders() -> dict[str, StudyFolder]:
    return find_studies(STUDIES if STUDIES.is_dir() or Path("Snakefile").exists() else shipped() / STUDIES)


@contextmanager
def naming(files: Sequence[Path]) -> Iterator[None]:
    """The files are merged before they are checked, so a mistake may be in any of them."""
    try:
        yield
    except RearingError as error:
        names = " or ".join(map(str, [*files, *["config.yaml"] * (Path("config.yaml").exists() or not files)]))
        raise RearingError(
            re.sub(r"^(?:config\.yaml: |(?=detectors\.))", lambda _: f"{names}: ", str(error))
        ) from error


def _corpora_edited(experiment: Experiment, study: Study, edits: set[str]) -> list[str]:
    """List the corpora to which a study applies any of these edits, as arms, in its design or for one model."""
    config = experiment.config
    design = config.designs.get(study.design or "")
    named = {*study.edits, *(edit for factor in (design.edits if design else ()) for edit in factor)}
    return [
        model.corpus
        for role, name in study.models.items()
        if isinstance(model := config.models.get(name), CorpusModel)
        and (model.edit in edits or (named & edits and role in (study.arms_of or study.models)))
    ]


def _corpus_for(experiment: Experiment, edits: set[str]) -> str:
    """Choose the corpus that the edit is applied to, or else one of the study that defines it, or else of any."""
    config, folders = experiment.config, _folders()
    owners = [name for name, folder in folders.items() if edits & folder.definitions["edits"].keys()]
    ranked = sorted(config.studies, key=lambda name: (name not in config.run, name not in owners))

    def read_by(names: list[str]) -> list[str]:
        models = (config.models.get(model) for name in names for model in config.studies[name].models.values())
        return [model.corpus for model in models if isinstance(model, CorpusModel)]

    corpora = [
        *(corpus for name in ranked for corpus in _corpora_edited(experiment, config.studies[name], edits)),
        *read_by([name for name in ranked if name in owners]),
        *(corpus for name in owners for corpus in folders[name].definitions["corpora"]),
        *read_by(ranked),
    ]
    if not corpora:
        raise RearingError(f"No model of the {config.scale} scale has a corpus. Name a text with --text.")
    require("rearing preview", corpora[0], config.corpora, "corpus")
    return experiment.lineage(corpora[0])[-1]


def _sentences(texts: list[Text], sample: int | None) -> Iterator[str]:
    """Each part must be read before the next is asked for, as an archive's members are."""
    each = sample and max(MOST_READ // sum(1 for text in texts for _ in list_parts(text)), sample)
    parts = (part for text in texts for part in list_parts(text))
    read = (one for part in parts for one in islice((s for p in part.passages() for s in p.sentences), each))
    if not sample:
        return read
    random = Random(0)
    return (text for _, text in sorted(heapq.nsmallest(sample, enumerate(read), lambda _: random.random())))


def _parsed(experiment: Experiment, texts: list[Text], sample: int | None, name: object) -> list[Parsed]:
    inputs, parser = Inputs(experiment), experiment.config.parser
    content = inputs.content(text.path or text.source for text in texts)
    settings = [text.model_dump(mode="json") for text in texts]
    key = digest(content, settings, sample, parser, inputs.parser_version, code("build_corpus"), code("parse_shard"))
    if not (file := SCRATCH / "previews" / f"{key}.parquet").exists():
        rows = [Row(text, "", 0, len(text.split()), number) for number, text in enumerate(_sentences(texts, sample))]
        if not rows:
            raise RearingError(f"{name} holds no sentences.")
        log.info("parsing %s sentences, which the next preview need not do", f"{len(rows):,}")
        write_parse(rows, sum(row.words for row in rows), parser, {}, file)
    return read_whole(file)


def show_parses(config: Config, sentences: Sequence[str]) -> Iterator[str]:
    for parsed in Parser(config.parser)([" ".join(sentence.split()) for sentence in sentences if sentence.strip()]):
        yield "\n".join([*parse_table(parsed), ""])


def _edits(config: Config, name: str) -> dict[str, Edit]:
    """Give the edit, or each of its doses, once their detectors are known to be sound."""
    names = dosed_names([name], {one: edit.dose for one, edit in config.edits.items()})
    require("rearing preview", names[0], {*config.edits, *(e.dose.of for e in config.edits.values() if e.dose)}, "edit")
    edits = {one: config.edits[one] for one in names}
    check_edit_references(config)
    check_edits(edits, Experiment(config).detectors(edits[names[0]].detectors), config.parser)
    return edits


def preview_on_trees(config: Config, name: str, path: Path, examples: int, out: Path | None) -> Iterator[str]:
    """Give lines for the terminal on how the edit's detectors agree with a treebank."""
    declared = Experiment(config).detectors(next(iter(_edits(config, name).values())).detectors)
    if not (names := [one for one, detector in declared.items() if detector.trees]):
        raise RearingError(f"No detector of {name} has `trees`, a pattern for what it should find in a treebank.")
    counts, disagreements = compare_with_trees(treebank_files(Treebank(path=path)), names, declared, config.parser)
    shares = recall_and_precision(counts).loc[lambda rows: rows["file"] == ALL_FILES]
    for detector in names:
        yield f"{detector}, on {counts.loc[counts['detector'] == detector, 'trees'].sum():,} trees of {path}:"
        for row in shares[shares["detector"] == detector].itertuples():
            share = f"{row.estimate:.1%} [{row.low:.1%}, {row.high:.1%}]" if row.of else "unknown"
            yield f"  {row.measure} {share}, {row.right:,} of {row.of:,}"
        for fault, some in disagreements[disagreements["detector"] == detector].groupby("fault"):
            yield from (f"  {fault}: {text}" for text in some["sentence"].sample(frac=1, random_state=0)[:examples])
    if out:
        write_csv(out, list(disagreements), disagreements.itertuples(index=False))
        yield f"Wrote {len(disagreements):,} disagreements to {out}."


def preview(
    config: Config,
    name: str,
    text: Text | None,
    sentences: Sequence[str],
    sample: int | None,
    examples: int,
    out: Path | None,
) -> Iterator[str]:
    """Lines for the terminal. With neither `text` nor `sentences`, it takes a sample of its study's corpus."""
    experiment, names = Experiment(config), list(edits := _edits(config, name))
    declared = experiment.detectors(edits[names[0]].detectors)
    parser = cache(lambda: Parser(config.parser))
    if text:
        origin, parsed = str(text.path), _parsed(experiment, [text], sample, text.path)
    elif given := [" ".join(sentence.split()) for sentence in sentences if sentence.strip()]:
        origin, parsed = "what was given", list(parser()(given))
    else:
        source = _corpus_for(experiment, {name, *names, *(edit.dose.of for edit in edits.values() if edit.dose)})
        origin = f"a sample of {experiment.corpus_label(source)}"
        parsed = _parsed(experiment, config.corpora[source].texts, sample or SAMPLE_SENTENCES, source)
    detectors = {used: build_detector(used, declared) for used in edits[names[0]].detectors}
    corpus, rows = ParsedCorpus.of(parsed, lambda texts: parser()(texts), detectors), []
    for one, edit in edits.items():
        plan = plan_actions(one, edit.actions, edit.seed, corpus, strict=False)
        if one == names[0]:
            warn_of_misses(plan.hits, declared, (sentence.text for sentence in parsed))
        found = list(outcomes(plan, [sentence.text for sentence in parsed]))
        rows += [(*outcome[:3], *[one] * (names != [name])) for outcome in found]
        yield f"{one}, on {origin}: {len(parsed):,} sentence{'s' * (len(parsed) > 1)}, {corpus.lengths.sum():,} words."
        yield from report(plan, corpus, parsed, found, examples)
        yield ""
    if out:
        write_csv(out, ["before", "after", "action", *["edit"] * (names != [name])], rows)
        yield f"Wrote {len(rows):,} rows to {out}."
