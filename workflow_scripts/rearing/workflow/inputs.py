"""What a job rests on, where that depends on the config. Outputs stand in the rules."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from rearing.edits.actions.call import Call
from rearing.edits.finding.search import has_own_search
from rearing.experiment.experiment import Experiment
from rearing.io.files import digest
from rearing.io.model_files import model_files
from rearing.io.python import function_files
from rearing.models.settings import CorpusModel, NeuralModel
from rearing.sources.registry import find_sources
from rearing.sources.settings import PretrainedModel
from rearing.study.runs import Run
from rearing.study.setup import Setup
from rearing.suites.declaration import read_declaration
from rearing.workflow.checksums import Checksums
from rearing.workflow.jobs import Job, Records

Origin = Path | str | None  # a user's file or folder, or the name or pattern of a source
NOT_FOR_THE_ANALYSIS = ("study.yaml", "section.md", "references.bib", "figures.py", "suites", "__pycache__")


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint. With no names, it matches nothing."""
    return "|".join(re.escape(name) or "(?:)" for name in names) or "(?!)"


class Inputs:
    def __init__(self, experiment: Experiment, stand_ins: Collection[str] = ()) -> None:
        self.experiment, self.config, self.root = experiment, experiment.config, experiment.root
        self.stand_ins, self.checksums, self.records = stand_ins, Checksums(), Records(experiment.root)
        self._shards: dict[str, int] = {}
        self.edit_content = cache(self._edit_content)

    def content(self, origins: Iterable[Origin]) -> list[str]:
        """A digest of each: of a user's files, or of the checksums that sources are pinned to."""
        return [
            self.checksums.of(origin) if isinstance(origin, Path) else digest([s.sha256 for s in find_sources(origin)])
            for origin in origins
            if origin and str(origin) not in self.stand_ins
        ]

    def model_content(self, model: PretrainedModel) -> list[str]:
        if not model.folder:
            return []
        return [self.checksums.of(model.folder, model_files(model.folder, own_code=model.trust_remote_code))]

    def _edit_content(self, name: str) -> list[str]:
        """Digest an edit's files. A function finds others by their names, so those count too."""
        content = []
        for action in self.config.edits[name].actions:
            content += self.content(files := action.files)
            if isinstance(action, Call) and files[1:]:
                content.append(digest([file.as_posix() for file in files]))
        return content

    def fetched(self, origins: Iterable[Origin]) -> list[str]:
        """The receipts of the sources among these."""
        sources = (source for origin in origins if isinstance(origin, str) for source in find_sources(origin))
        return list(dict.fromkeys(f"{self.root}/sources/{source.collection}.json" for source in sources))

    def corpus_params(self, name: str) -> dict[str, Any]:
        corpus = self.config.corpora[name]
        # These say how to call it and how to share the work, and change no sentence.
        plain = corpus.but(label="", shards=2, about_words=None)
        datasets = [Path(text.dataset) for text in (*corpus.texts, *corpus.heldout_texts) if text.dataset]
        content = self.content([*corpus.origins, *filter(Path.exists, datasets)])
        return {"name": name, "corpus": plain, "content": content}

    def texts(self, name: str) -> list[str]:
        """The texts that other jobs give."""
        corpus = self.config.corpora[name]
        datasets = any(text.dataset for text in (*corpus.texts, *corpus.heldout_texts))
        written = [str(origin) for origin in corpus.origins if str(origin) in self.stand_ins]
        return written + [f"{self.root}/sources/datasets/{name}.json"] * datasets

    @cached_property
    def parser_version(self) -> str | None:
        """Of a folder or an installed package. One that the workflow fetches is pinned."""
        if Path(name := self.config.parser).is_dir():
            return self.checksums.of(Path(name))
        with suppress(PackageNotFoundError):
            return version(name)
        return None

    def parse_job(self, corpus: str, shard: int, shards: int) -> Job:
        params = {"pipeline": self.config.parser, "version": self.parser_version, "shard": shard, "shards": shards}
        return Job(
            "parse_shard",
            f"parses/{corpus}/{shard}.parquet",
            inputs={"corpus": f"{self.root}/corpora/{corpus}"},
            params=params | {"text": self.corpus_params(corpus)},
            after=[f"{self.root}/patterns.json"],
        )

    def edit_params(self, name: str) -> dict[str, Any]:
        edit = self.config.edits[name]
        detectors, content = self.experiment.detectors(edit.detectors), self.edit_content(name)
        return {"edit": edit.unnamed, "detectors": detectors, "pipeline": self.config.parser, "content": content}

    def searched_edits(self, run: Run) -> list[str]:
        """List the edits of the run's studies that may warn of a narrow detector. Training waits for them."""
        return [path for runs, paths in self._searched_edits if run in runs for path in paths]

    @cached_property
    def _searched_edits(self) -> list[tuple[set[Run], list[str]]]:
        experiment, found = self.experiment, []

        def is_searched(edit: str) -> bool:
            return any(has_own_search(name, self.config.detectors) for name in self.config.edits[edit].detectors)

        for study in experiment.studies.values():
            searched = (
                run for run in experiment.edited_texts(study) if any(map(is_searched, experiment.edits_on(run)))
            )
            found.append(
                (set(experiment.runs_behind(study)), list(dict.fromkeys(filter(None, map(self.patches, searched)))))
            )
        return found

    def heldout_parse(self, corpus: str, edit: str) -> str | None:
        wanted = "heldout" in self.config.edits[edit].also
        return f"{self.root}/heldout_parses/{self.experiment.lineage(corpus)[-1]}.parquet" if wanted else None

    def edited_suites(self, *edits: str | None) -> list[str]:
        return [
            f"{self.root}/edited_suites/{e}"
            for e in edits
            if e in self.config.edits and "suites" in self.config.edits[e].also
        ]

    def overlaps(self, *studies: str) -> list[str]:
        """The audits of those among these studies that have edits and suites."""
        known = self.experiment.studies
        audited = (n for n in studies if n in known and known[n].suite_names and self.experiment.edited_texts(known[n]))
        return [f"{self.root}/audits/{name}.test_sentences.csv" for name in audited]

    def shards(self, corpus: str) -> int:
        """As many as the config says, unless the same text is already parsed in another number."""
        if corpus not in self._shards:
            self._shards[corpus] = self.config.corpora[corpus].shards
            for count in range(1, 1 + len(list(Path(self.root, "parses", corpus).glob("*.parquet")))):
                if all(self.records.is_done(self.parse_job(corpus, shard, count)) for shard in range(count)):
                    self._shards[corpus] = count
        return self._shards[corpus]

    def parse(self, corpus: str) -> list[str]:
        parsed = self.experiment.lineage(corpus)[-1]
        return [f"{self.root}/parses/{parsed}/{shard}.parquet" for shard in range(self.shards(parsed))]

    def tokenizer_model(self, tokenizer: str) -> str | None:
        lender = self.config.tokenizers[tokenizer].of_model
        if lender and isinstance(model := self.config.models[lender], NeuralModel):
            return f"{self.root}/tokenizers/{model.corpus}.{model.tokenizer}"
        return lender and f"{self.root}/sources/models/{lender}.json"

    def tokens(self, run: Run) -> str:
        return f"{self.root}/tokens/{'.'.join(self.experiment.data(run).split('.')[:2])}"

    def patches(self, run: Run) -> str | None:
        text = self.experiment.data(run).partition("+")[0]
        return f"{self.root}/patches/{'aligned/' * bool(run.aligned)}{text}" if text.count(".") > 1 else None

    def weights(self, run: Run) -> str:
        """A trained model's folder, or a fetched one's receipt."""
        if isinstance(self.config.models[run.model], PretrainedModel):
            return f"{self.root}/sources/models/{run.id}.json"
        return f"{self.root}/models/{run.final.id}"

    def rates(self, run: Run) -> str | None:
        chooses = self.experiment.network(run.model).learning_rates and run.trial is None
        return f"{self.root}/learning_rates/{run.model}.json" if chooses else None

    def snapshot(self, run: Run) -> int | None:
        return run.snapshot if isinstance(self.config.models[run.model], NeuralModel) else None

    def of_suite(self, path: Path) -> list[Origin]:
        declaration, files = read_declaration(path)
        return [*files, declaration.source]

    @cached_property
    def built_suites(self) -> list[str]:
        return [f"{self.root}/suites/{name}.json" for name in sorted(self.experiment.suites.analysed)]

    def suites(self, run: Run) -> list[str]:
        if run.id not in self.experiment.scored:
            return []
        edited = self.edited_suites(self.experiment.edit_of(run))
        return edited or [f"{self.root}/suites/{name}.json" for name in self.experiment.suites_scored(run)]

    def of_responses(self, study: str) -> list[Origin]:
        human = self.experiment.studies[study].human
        assert human
        suites = [origin for path in self.experiment.suites.of_study(study).values() for origin in self.of_suite(path)]
        return [human.path or human.source, *(function_files(human.read) if human.read else suites)]

    def encoder(self, study: str) -> str:
        return self.weights(next(self.experiment.members(self.experiment.studies[study])).run)

    def of_analysis(self, setup: Setup) -> list[Origin]:
        files = sorted(setup.study.folder.glob("[!.]*")) if setup.study.folder else []
        return [file for file in files if file.name not in NOT_FOR_THE_ANALYSIS]

    def receipts(self, *studies: str) -> list[str]:
        """Of all that these studies download, or with none named, all that the run does."""
        experiment, needed, parses = self.experiment, list[str | None](), False
        suites = [] if studies else list(experiment.suites.files.values())
        origins: list[Origin] = []
        for name in studies or experiment.studies:
            study = experiment.studies[name]
            suites += (experiment.suites.of_study(name) | experiment.suites.of_report(name)).values()
            origins += [study.human_data.source] if study.human_data else []
            origins += [study.released.source] if study.released else []
            origins += [study.audit_treebank.source] if study.audit_treebank else []
            origins += study.probe.treebank.sources if study.probe else []
            parses |= bool(
                study.design or study.edits or study.count_voices or (study.probe and study.probe.treebank.silver_of)
            )
            for run in experiment.runs_behind(study):
                if isinstance(model := self.config.models[run.model], CorpusModel):
                    needed += [one for one in [self.tokenizer_model(model.tokenizer)] if one and one.endswith(".json")]
                    parses |= bool(model.edit)
                elif run.imported:
                    origins += experiment.imported(run).origins
                else:
                    needed.append(self.weights(run))
            for corpus in experiment.corpora(study):
                origins += self.config.corpora[corpus].origins
                needed += [path for path in self.texts(corpus) if path not in self.stand_ins]
                parses |= bool(self.config.corpora[corpus].keep)
        origins += [origin for path in suites for origin in self.of_suite(path)]
        needed += [*self.fetched(origins), *[f"{self.root}/sources/spacy/parser.json"] * parses]
        return list(dict.fromkeys(filter(None, needed)))

    def measurements(self, setup: Setup) -> list[str]:
        return [f"{self.root}/measurements/{path}" for path in setup.inputs]

    def tables(self, *setups: Setup) -> list[str]:
        names = [f"{setup.name}_{table}" for setup in setups for table in setup.tables]
        return [f"{self.root}/tables/{name}.{suffix}" for name in names for suffix in ("csv", "tex")]

    def figures(self, *setups: Setup, suffixes: Iterable[str] = ("pdf", "png")) -> list[str]:
        names = [f"{setup.name}_{figure}" for setup in setups for figure in setup.figures]
        return [f"{self.root}/figures/{name}.{suffix}" for name in names for suffix in suffixes]

    def cross_tables(self, *designs: str) -> list[str]:
        kinds = (("tables", "csv"), ("figures", "pdf"), ("figures", "png"))
        return [f"{self.root}/{folder}/design_{name}.{suffix}" for name in designs for folder, suffix in kinds]
