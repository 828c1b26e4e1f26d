"""The models that a competence report is held against, unless its study names others."""

from rearing.experiment.config import Config
from rearing.models.settings import NeuralModel, NgramModel
from rearing.scoring.settings import Model

ORDER = 5
PRETRAINED = "gpt2"


def ngram_like(network: NeuralModel, models: dict[str, Model]) -> str:
    """Name a 5-gram on this network's text and tokens. If `models` has none, it gets one."""
    ngram = NgramModel(corpus=network.corpus, tokenizer=network.tokenizer, edit=network.edit, order=ORDER)
    fresh = "-".join(filter(None, (ngram.corpus, ngram.tokenizer, ngram.edit, f"{ORDER}gram")))
    name = next((one for one, model in models.items() if model.but(label="") == ngram), fresh)
    models.setdefault(name, ngram.but(label=f"{ORDER}-gram"))
    return name


def with_baselines(config: Config) -> Config:
    """Give each report a 5-gram on the text and tokens of each of its networks, and pretrained GPT-2."""
    models, studies = dict(config.models), dict(config.studies)
    for name, study in config.studies.items():
        if not study.competence or study.competence.beside is not None:
            continue
        own, beside = study.models_by_role.values(), []
        for network in (model for one in own if isinstance(model := models.get(one), NeuralModel)):
            beside.append(ngram_like(network, models))
        beside += [PRETRAINED] * (PRETRAINED in models)
        wanted = study.competence.but(beside=[one for one in dict.fromkeys(beside) if one not in own])
        studies[name] = study.but(competence=wanted)
    return config.but(models=models, studies=studies)
