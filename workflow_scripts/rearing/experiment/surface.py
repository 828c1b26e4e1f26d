"""The edited texts that a study's claims are about, and the n-gram models of those texts that they are held against."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from rearing.edits.actions.add import Add
from rearing.edits.actions.remove_random import RemoveRandom
from rearing.edits.doses import dosed_names
from rearing.edits.finding.search import search_pattern
from rearing.errors import RearingError
from rearing.experiment.baselines import ngram_like
from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.models.settings import CorpusModel, NeuralModel, NgramModel
from rearing.study.claims import Claims, load_claims
from rearing.study.settings import Study
from rearing.study.texts import EditFacts, Surface, Text


def edit_facts(config: Config, name: str) -> EditFacts:
    edit = config.edits[name]
    acting = [one for one in edit.actions if not isinstance(one, Add | RemoveRandom) and not one.is_idle]
    includes = list(removes := sorted({str(action.detector) for action in acting if action.purges}))
    for detector in (config.detectors[one] for one in includes if one in config.detectors):
        includes += [part for part in detector.union if part not in includes]
    only_adds = all(isinstance(action, Add) for action in edit.actions)
    return EditFacts(
        label=edit.label or name,
        removes=removes,
        includes=includes,
        matches_in_size=[action.remove_random for action in edit.actions if isinstance(action, RemoveRandom)],
        has_detector=any(action.detector for action in acting),
        keeps_some=any(any(action.keep.model_dump().values()) for action in acting if action.keep),
        only_adds=only_adds,
        is_control=all(isinstance(action, RemoveRandom) for action in edit.actions),
        takes_away=not only_adds and "suites" not in edit.also,
        series=edit.dose.of if edit.dose else "",
        strength=edit.dose.amount * (-1 if edit.dose.unit.endswith("kept") else 1) if edit.dose else 0,
    )


def with_searches(config: Config, facts: EditFacts) -> EditFacts:
    return facts.but(searches=[found for one in facts.removes if (found := search_pattern(one, config.detectors))])


def texts_of(config: Config, study: Study) -> dict[str, Text]:
    """Give the text of each role and arm of the models that are reared on more than the unedited one."""
    models = {role: config.models.get(name) for role, name in study.models_by_role.items()}
    reared = {role: model for role, model in models.items() if isinstance(model, CorpusModel)}
    apart = {role: model.model_dump(exclude={"label", "edit", "seeds", "snapshots"}) for role, model in reared.items()}
    design, doses = config.designs.get(study.design or ""), {name: edit.dose for name, edit in config.edits.items()}
    texts = {}
    for role, model in reared.items():
        twins = sorted((one for one in reared if apart[one] == apart[role]), key=lambda one: bool(reared[one].edit))
        texts[role] = Text(of=twins[0], edit=model.edit) if model.edit else Text(of=role)
        if role in study.models and role in (study.arms_of or study.models) and not model.edit:
            edits = study.arms + study.ngram_only * isinstance(model, NgramModel)
            edits = dosed_names(design.names, doses) if design and isinstance(model, NeuralModel) else edits
            texts |= {f"{role}.{edit}": Text(of=role, edit=edit) for edit in edits}
    edited = {text.of for text in texts.values() if text.edit in config.edits}
    return {role: text for role, text in texts.items() if text.of in edited and text.edit in ("", *config.edits)}


def _said_to_remain(claims: Claims, study: Study, texts: dict[str, Text]) -> Iterator[tuple[Text, str]]:
    """Yield each edited text and contrast of which a claim expects more than nothing."""
    for _, check in (one for one in claims.checks if one[1].expect in ("present", "reversed")):
        players = (one for role in check.roles for one in (*claims.players(role), *claims.role(role).beside))
        for role in filter(texts.__contains__, players):
            for name, contrast in (one for one in study.contrasts.items() if check.may_read(one[0])):
                is_left = contrast.learned_above is not None and any(
                    " left on " in pattern or fnmatchcase(f"{name} left on it", pattern) for pattern in check.tests
                )
                roles = [role, *(f"{role}.{edit}" for edit in contrast.targets if is_left)]
                yield from ((texts[one], name) for one in roles if one in texts and texts[one].edit)


def with_surface(config: Config) -> Config:
    """Give each study a 5-gram of each edited text on which it claims that something remains."""
    models, studies = dict(config.models), dict(config.studies)
    for name, study in Experiment(config).studies.items():
        if study.surface:
            raise RearingError(f"The study {name}: surface: the workflow sets it, from the claims. Leave it out.")
        texts, needs = texts_of(config, study), dict[str, list[tuple[str, str]]]()
        if texts and study.contrasts and (path := study.file("claims.yaml")):
            with suppress(RearingError):  # The check of the claims reports it, after those of the models.
                for text, contrast in _said_to_remain(load_claims(path), study, texts):
                    if (facts := edit_facts(config, text.edit)).takes_away and not facts.is_control:
                        needs.setdefault(text.of, []).append((text.edit, contrast))
        found = []
        for role, pairs in needs.items():
            if isinstance(network := models[study.models_by_role[role]], NeuralModel):
                edits, contrasts = (sorted(set(some)) for some in zip(*pairs, strict=True))
                ngram = ngram_like(network.but(edit=None), models)
                found.append(Surface(of=role, model=ngram, edits=edits, contrasts=contrasts))
        studies[name] = study.but(surface=found)
    return config.but(models=models, studies=studies)
