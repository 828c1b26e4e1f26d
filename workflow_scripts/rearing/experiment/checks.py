"""Check the studies of a run before any job starts: their models, arms, files, contrasts and claims."""

from collections.abc import Collection
from pathlib import Path

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.ignored import refuse_ignored_settings
from rearing.experiment.ignored.finding import prefix_of
from rearing.experiment.loading import describe_origin
from rearing.experiment.references import mistake
from rearing.io.python import function_file
from rearing.models.families import FAMILIES
from rearing.models.settings import NeuralModel
from rearing.scoring.settings import ImportedModel
from rearing.settings import require
from rearing.sources.registry import find_sources
from rearing.sources.settings import PretrainedModel
from rearing.study.checks import check_accuracies, check_contrasts
from rearing.study.claims import check_claims
from rearing.study.settings import Study
from rearing.study.setup import PILOT
from rearing.suites.declaration import read_declaration

TARGETS = (
    *("all", "figures", "tables", "paper", "plan", "mirror", "doctor"),
    *("archive", "review", "rearchive", "overview", "measurements", "write_pack", "merge_pack"),
)


def check_name(name: str, where: object) -> None:
    if name in TARGETS or not (name.isidentifier() and name.isascii() and name[0] != "_"):
        raise RearingError(f"{where}: a study needs a name of its own, of letters, digits and _, and not {name!r}.")


def check_studies(experiment: Experiment) -> None:
    if not experiment.studies:
        raise mistake("scale", f"no study has models at the {experiment.config.scale} scale, or none runs by default.")
    for name, study in experiment.studies.items():
        check_name(name, study.folder or describe_origin(name, None))
        where = prefix_of(name, study)
        _check_models(experiment, where, study)
        if not (study.is_declared or study.competence or study.file("analysis.py")):
            raise RearingError(f"{where}contrasts: a study needs at least one, or `competence`, or an analysis.py.")
        for key, code in (("tables", "analysis.py"), ("figures", "figures.py")):
            if getattr(study, key) and not study.file(code):
                raise RearingError(f"{where}{key}: its folder has no {code} to make them.")
            if study.file(code) and not getattr(study, key):
                raise RearingError(f"{where}{key}: name here what its {code} makes.")
        if study.human:
            require(f"{where}human.stimuli", study.human.stimuli, study.stimulus_sets, "set of stimuli")


def _check_models(experiment: Experiment, where: str, study: Study) -> None:
    config = experiment.config
    for model in study.models_by_role.values():
        require(f"{where}models", model, config.models, "model")
    for model in (study.competence.beside or ()) if study.competence else ():
        require(f"{where}competence.beside", model, config.models, "model")
        if model in study.models_by_role.values():
            raise RearingError(f"{where}competence.beside: {model} is one of the study's own models. Leave it out.")
        if isinstance(config.models[model], ImportedModel):
            raise RearingError(f"{where}competence.beside: {model} is only scores, and cannot be given new sentences.")
    if set(study.models_by_role.values()) <= set(config.leave_out) and not study.released:
        raise RearingError(f"{where}models: `leave_out` leaves the study no model. Leave it out too, by `run`.")
    for role in (*study.arms_of, study.count_voices):
        require(f"{where}arms_of or count_voices", role, study.roles, "role")
    for edit in study.edits:
        require(f"{where}arms", edit, config.edits, "edit")
    for name, contrast in study.contrasts.items():
        for edit in contrast.targets:
            require(f"{where}contrasts.{name}.targets", edit, config.edits, "edit")
    for edit in study.matrix.edits if study.matrix else ():
        require(f"{where}matrix.edits", edit, experiment.edits_of_study(study), "edit of the study called")
    armed = [config.models[study.models[role]] for role in experiment.arm_roles(study)]
    if study.edits and not armed:
        raise RearingError(f"{where}arms: they need a model that the workflow trains.")
    _check_alignment(experiment, where, study)
    if study.competence and study.design and not experiment.designs[study.design].pilot:
        raise RearingError(f"{where}competence: it reports on unedited models. Give the design `pilot: true`.")
    if study.second_rate and any(isinstance(model, NeuralModel) and len(model.learning_rates) < 2 for model in armed):
        raise RearingError(f"{where}second_rate: the trained model needs two or more `learning_rates`.")
    if study.probe:
        require(f"{where}probe.treebank.silver_of", study.probe.treebank.silver_of, config.corpora, "corpus")
        encoder = config.models[next(experiment.members(study)).run.model]
        ours = (
            isinstance(encoder, NeuralModel)
            and FAMILIES[config.architectures[encoder.architecture].family].is_transformer
        )
        if not ours and not isinstance(encoder, PretrainedModel):
            raise RearingError(f"{where}models: the first, which is probed, must be a transformer.")


def _check_alignment(experiment: Experiment, where: str, study: Study) -> None:
    if not (name := experiment.alignment(study)):
        return
    key, models = "design" if study.design else "aligned", experiment.aligned_models(study)
    if not models:
        raise RearingError(f"{where}{key}: it needs a network that the workflow trains.")
    if study.design and study.arms:
        raise RearingError(f"{where}arms: the study has a design. Put these edits in it, or under `ngram_only`.")
    for model in (model for model in models if models[model].edit):
        raise RearingError(f"{where}{key}: the model {model} has an `edit` of its own, and needs the unedited corpus.")
    for edit in (edit for factor in experiment.alignments[name] for edit in factor):
        if experiment.config.edits[edit].also:
            raise RearingError(
                f"{where}{key}: the edit {edit} has `also`, and these runs must share their held-out text and stimuli. "
                "Train it under plain `arms`."
            )


def check_files(experiment: Experiment, yet_to_write: Collection[str] = ()) -> None:
    """Refuse a missing file, if this run reads it. Another scale's files may be on another machine."""
    config = experiment.config
    needed: list[tuple[str, Path | str | None]] = []
    for name in dict.fromkeys(run.model for run in experiment.runs.values()):
        if isinstance(model := config.models[name], PretrainedModel):
            needed.append((f"config.yaml: models.{name}.folder", model.folder))
        elif isinstance(model, ImportedModel):
            needed += [(f"config.yaml: models.{name}.imported", origin) for origin in model.origins]
    for name, study in experiment.studies.items():
        where = prefix_of(name, study)
        for corpus in experiment.corpora(study):
            needed += [(f"config.yaml: corpora.{corpus}.texts", origin) for origin in config.corpora[corpus].origins]
        if human := study.human_data:
            needed += [
                (f"{where}human", human.path or human.source),
                (f"{where}human", human.read and function_file(human.read)),
            ]
        if study.released:
            needed.append((f"{where}released", study.released.path or study.released.source))
        if study.audit_treebank:
            needed.append((f"{where}audit_treebank", study.audit_treebank.path or study.audit_treebank.source))
        if probe := study.probe:
            origins: tuple[Path | str, ...] = (
                *probe.treebank.paths,
                *probe.treebank.sources,
                function_file(probe.stimuli),
            )
            needed += [(f"{where}probe", origin) for origin in origins]
    for name, edit in experiment.edits.items():
        needed += [(f"config.yaml: edits.{name}", file) for file in edit.files]
    for name, path in experiment.suites.files.items():
        declaration, files = read_declaration(path)
        needed += [(f"config.yaml: suites.{name}", origin) for origin in (*files, declaration.source)]
    for key, origin in needed:
        if isinstance(origin, str):
            find_sources(origin)
        elif origin and not origin.exists() and str(origin) not in yet_to_write:
            raise RearingError(f"{key}: {origin} does not exist.")


def check_contrasts_and_claims(experiment: Experiment) -> None:
    """Check each name in contrasts and claims. With the names known, refuse any setting that has no effect."""
    tests_by_study = {}
    for name, study in experiment.studies.items():
        more_tests = check_contrasts(prefix_of(name, study), study.contrasts, experiment.suites.of_study(name))
        tests_by_study[name] = more_tests
        if study.competence:
            where = f"{prefix_of(name, study)}competence."
            check_contrasts(where, study.competence.contrasts, experiment.suites.of_report(name))
            check_accuracies(where, study.competence.suites, experiment.suites.of_report(name))
        if claims := study.file("claims.yaml"):
            roles = [*study.roles, *study.also, *(study.released.roles if study.released else ())]
            roles += [PILOT.format(role) for role in roles if study.design]
            paired = (
                {edit for pair in experiment.designs[study.design].interactions for edit in pair}
                if study.design
                else ()
            )
            for contrast, tests in more_tests.items():
                tests += [
                    f"{t} {how} {e}" for t in (contrast, *tests) for how in ("with", "without", "by") for e in paired
                ]
            arms = [f"{role}.{edit}" for role in roles for edit in experiment.config.edits]
            check_claims(claims, study, [*roles, *arms], more_tests)
    refuse_ignored_settings(experiment, tests_by_study)
