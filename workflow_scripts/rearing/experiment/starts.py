"""A model with `start_from` takes its tokenizer and architecture from the model that it continues."""

from rearing.errors import RearingError
from rearing.experiment.config import Config
from rearing.experiment.references import mistake, refuse_circles, require
from rearing.models.settings import Architecture, NeuralModel, Tokenizer
from rearing.sources.settings import PretrainedModel

USUAL_CONTEXT = 128
# A pretrained model's size is not known until it is fetched. For a cluster's requests it counts as GPT-2's.
LIKE_GPT2 = {"family": "gpt2", "layers": 12, "width": 768, "heads": 12}


def with_starts(config: Config) -> Config:
    models, tokenizers, architectures = dict(config.models), dict(config.tokenizers), dict(config.architectures)
    parents = {name: [m.start_from] for name, m in models.items() if isinstance(m, NeuralModel) and m.start_from}
    for name in (name for name in refuse_circles("models", parents) if name in parents):
        model, (lender,), key = models[name], parents[name], f"models.{name}"
        assert isinstance(model, NeuralModel)
        require(f"{key}.start_from", lender, models, "model")
        parent, own = models[lender], {"tokenizer": f"of-{lender}", "architecture": f"of-{name}"}
        if isinstance(parent, NeuralModel):
            require(f"models.{lender}.tokenizer", parent.tokenizer, tokenizers, "tokenizer")
            require(f"models.{lender}.architecture", parent.architecture, architectures, "architecture")
            if model.context:
                raise mistake(f"{key}.context", f"it is that of {lender}.")
            start_token = tokenizers[parent.tokenizer].start_token
            own["architecture"] = parent.architecture
            if parent.corpus == model.corpus:
                own["tokenizer"] = parent.tokenizer
        elif isinstance(parent, PretrainedModel) and not model.start_at:
            start_token = "none" if parent.trained_with_bos is False else "sentence"
            architectures[own["architecture"]] = Architecture(**LIKE_GPT2, context=model.context or USUAL_CONTEXT)
        else:
            raise RearingError(
                f"config.yaml: {key}: `start_from` takes a network that is trained here, or a pretrained one. "
                "`start_at` goes with the first; for the second, give that model a `revision`."
            )
        for setting, name_of_it in own.items():
            if getattr(model, setting) not in ("", name_of_it, getattr(parent, setting, "")):
                raise mistake(f"{key}.{setting}", f"it is that of {lender}. Leave it out.")
        tokenizers.setdefault(own["tokenizer"], Tokenizer(of_model=lender, start_token=start_token))
        models[name] = model.but(**own)
    return config.but(models=models, tokenizers=tokenizers, architectures=architectures)


def ancestors(config: Config, name: str) -> list[str]:
    parent = getattr(config.models.get(name), "start_from", None)
    return [parent, *ancestors(config, parent)] if parent else []
