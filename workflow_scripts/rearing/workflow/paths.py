"""The inputs that a job needs, where they depend on the config. Outputs stand in the rules."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from rearing.config.base import Settings
from rearing.config.models import CorpusModel, NeuralModel, PretrainedModel
from rearing.config.studies import Aann, Hierarchy, Passives, Study
from rearing.config.suites import read_declaration
from rearing.io.files import digest, files_under
from rearing.sources.registry import find_sources
from rearing.workflow.experiment import Experiment
from rearing.workflow.runs import Run


def one_of(names: Iterable[str]) -> str:
    """A wildcard constraint. With no names, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def as_json(settings: Mapping[str, Settings]) -> str:
    return json.dumps({name: json.loads(value.as_json()) for name, value in settings.items()})


def pins(collection: str) -> str:
    return digest({source.name: source.sha256 for source in find_sources(f"{collection}/*")})


class Paths:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.config, self.root = experiment, experiment.config, experiment.root

    def outside(self, *origins: str | Path | None) -> list[str]:
        """A user's files as they are, and for sources (given as text) the receipts of their collections."""
        needed: list[str] = []
        for origin in origins:
            if isinstance(origin, Path):
                needed += map(str, files_under(origin))
            elif origin:
                needed += [f"{self.root}/sources/{source.collection}.json" for source in find_sources(origin)]
        return list(dict.fromkeys(needed))

    def texts(self, name: str) -> list[str]:
        corpus = self.config.corpora[name]
        texts = [*corpus.texts, *corpus.heldout_texts]
        datasets = [f"{self.root}/sources/datasets/{name}.json"] if any(text.dataset for text in texts) else []
        return self.outside(*(text.path or text.source for text in texts)) + datasets

    def parse(self, corpus: str) -> list[str]:
        parsed = self.experiment.lineage(corpus)[-1]
        return [f"{self.root}/parses/{parsed}/{shard}.parquet" for shard in range(self.config.corpora[parsed].shards)]

    def sentences(self, data: str) -> str:
        corpus, _, *edit = data.split(".")
        return f"{self.root}/edited/{data}" if edit else f"{self.root}/corpora/{corpus}"

    def tokenizer(self, data: str) -> str:
        """An edited corpus keeps the tokenizer of the unedited one."""
        return f"{self.root}/tokenizers/{'.'.join(data.split('.')[:2])}"

    def weights(self, run: Run) -> str:
        """A trained model's folder, or a fetched one's receipt."""
        if isinstance(self.config.models[run.model], PretrainedModel):
            return f"{self.root}/sources/models/{run.id}.json"
        return f"{self.root}/models/{run.final.id}"

    def rates(self, run: Run) -> list[str]:
        chooses = self.experiment.network(run.model).learning_rates and run.trial is None
        return [f"{self.root}/learning_rates/{run.model}.json"] if chooses else []

    def snapshot(self, run: Run) -> int | str:
        return run.snapshot if run.snapshot and isinstance(self.config.models[run.model], NeuralModel) else ""

    def suite(self, name: str) -> list[str]:
        declaration, files = read_declaration(self.experiment.suite_files[name])
        return self.outside(*files, declaration.source)

    def built_suites(self, names: Iterable[str]) -> list[str]:
        return [f"{self.root}/suites/{name}.json" for name in names]

    def imported(self, run: Run) -> list[str]:
        files = self.experiment.imported(run).imported
        listings = [file.sentences if file.source else Path(file.sentences) for file in files if file.sentences]
        return self.outside(*(file.path or file.source for file in files), *listings)

    def ratings(self, name: str) -> list[str]:
        study = self.experiment.studies[name]
        data = study.human if isinstance(study, Study) else getattr(study, "ratings", None)
        return self.outside(data.path if data else "misra2024/ratings.csv")

    def encoder(self) -> str:
        assert self.experiment.hierarchy
        return self.weights(next(self.experiment.members(self.experiment.hierarchy)).run)

    def tokenizer_model(self, tokenizer: str) -> list[str]:
        lender = self.config.tokenizers[tokenizer].of_model
        return [f"{self.root}/sources/models/{lender}.json"] if lender else []

    def receipts(self, *studies: str) -> list[str]:
        """Of all that these studies download, or with none named, all that the run does."""
        experiment = self.experiment
        chosen = [experiment.studies[name] for name in studies or experiment.studies]
        suites = [suite for study in chosen for suite in study.suite_names] if studies else experiment.suites
        needed = [path for suite in suites for path in self.suite(suite)]
        parses = False
        for study in chosen:
            corpora: list[str] = []
            if isinstance(study, Hierarchy):
                needed += self.outside(*study.treebank.sources)
                corpora += filter(None, [study.treebank.silver_of])
            parses |= bool(corpora) or isinstance(study, Aann | Passives)
            for run in (member.run for member in experiment.members(study)):
                model = self.config.models[run.model]
                if isinstance(model, CorpusModel):
                    needed += self.tokenizer_model(model.tokenizer)
                    corpora += experiment.lineage(model.corpus)
                    parses |= bool(model.edit)
                else:
                    needed += self.imported(run) if run.imported else [self.weights(run)]
            needed += [path for corpus in dict.fromkeys(corpora) for path in self.texts(corpus)]
            parses |= any(self.config.corpora[corpus].keep for corpus in corpora)
        needed += [f"{self.root}/sources/spacy/parser.json"] * parses
        return [path for path in dict.fromkeys(needed) if path.startswith(f"{self.root}/sources/")]

    def declared(self, study: str) -> list[str]:
        """The study's claims and the published figures that it is compared with."""
        return [
            str(path)
            for path in sorted(Path("resources").glob(f"*/{study}.*"))
            if path.parent.name in ("claims", "published")
        ]

    def measurements(self, study: str) -> list[str]:
        return [f"{self.root}/measurements/{path}" for path in self.experiment.briefs[study].inputs]

    def tables(self, *studies: str) -> list[str]:
        names = [f"{study}_{table}" for study in studies for table in self.experiment.briefs[study].outputs.tables]
        return [f"{self.root}/tables/{name}.{suffix}" for name in names for suffix in ("csv", "tex")]

    def figures(self, *studies: str, suffixes: Iterable[str] = ("pdf", "png")) -> list[str]:
        names = [f"{study}_{figure}" for study in studies for figure in self.experiment.briefs[study].outputs.figures]
        return [f"{self.root}/figures/{name}.{suffix}" for name in names for suffix in suffixes]
