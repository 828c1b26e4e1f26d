"""Settings of a study that have no effect."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from rearing.experiment.experiment import Experiment
from rearing.experiment.ignored.finding import Ignored, if_given, if_repeated
from rearing.layout import resource
from rearing.models.settings import CorpusModel, NgramModel
from rearing.study.folder import StudyFolder
from rearing.study.settings import HumanData, Study

FOR_ITS_CODE = ("tests", "analyses", "benchmarks", "count_voices", "probe", "stimulus_contrasts")
FOR_TRIALS = ("sheet", "encoding", "columns", "means", "by_region", "skip_first", "language")
WITH_EDITS = ("arms", "design", "ngram_only", "audit_only")
# A setting for all scales may be idle at this one, if study.yaml gives another scale one of these keys.
DEPENDS_ON = {
    "arms_of": ("models", *WITH_EDITS),
    "aligned": ("arms",),
    "ngram_only": ("models",),
    "count_voices": ("models",),
    "suites": ("contrasts", "human", "stimulus_sets", "competence"),
    "human": ("models", "design"),
    "contrasts": WITH_EDITS,
}


def _arms(experiment: Experiment, study: Study) -> Iterator[Ignored]:
    models = {role: experiment.config.models[name] for role, name in study.models.items()}
    for key, roles in (("arms_of", study.arms_of), ("count_voices", [study.count_voices or ""])):
        for role in (role for role in roles if role in models and not isinstance(models[role], CorpusModel)):
            yield Ignored(f"{key}: {role}", "its model is not trained here. Leave it out.")
    if not study.edits and not study.design:
        yield from if_given(study, ["arms_of"], "the study has no `arms` and no `design`")
    if not study.arms and not study.design:
        yield from if_given(study, ["aligned"], "the study has no `arms`")
    if study.ngram_only and not any(isinstance(models[role], NgramModel) for role in experiment.arm_roles(study)):
        yield Ignored("ngram_only", "no n-gram model takes arms. Add one, or move these edits to `audit_only`.")
    trained = {*study.arms, *study.ngram_only, *(experiment.designs[study.design].names if study.design else ())}
    for name, contrast in study.contrasts.items():
        if not (study.released and study.released.contrast == name):
            for edit in (edit for edit in contrast.targets if edit not in trained):
                yield Ignored(f"contrasts.{name}.targets.{edit}", "no model is trained on that edit. Add it to `arms`.")


def _suites(study: Study) -> Iterator[Ignored]:
    named = [*study.suite_names, *(suite for suites in study.stimulus_sets.values() for suite in suites)]
    named += [*study.competence.measured, *study.competence.also_score] if study.competence else []
    for name in (name for name in study.suites if not any(fnmatchcase(name, pattern) for pattern in named)):
        yield Ignored(f"suites.{name}", "no contrast or set of stimuli names that suite. Leave it out.")


def _people_in_a_design(experiment: Experiment, study: Study) -> Iterator[Ignored]:
    if study.human_data and study.design and not study.file("analysis.py"):
        is_all_designed = set(study.models_by_role.values()) == set(experiment.aligned_models(study))
        if is_all_designed and not experiment.designs[study.design].pilot:
            cause = "responses are not fitted to the runs of a design. Add a model outside it, or `pilot: true`."
            yield Ignored("human", cause)


def _serves_another_scale(found: Ignored, scale: str, folder: StudyFolder) -> bool:
    key = found.key.replace(":", ".").partition(".")[0]
    others = (settings or {} for name, settings in folder.scales.items() if name != scale)
    return key in folder.settings and any(needed in settings for settings in others for needed in DEPENDS_ON[key])


def _human(human: HumanData) -> Iterator[Ignored]:
    if human.read:
        yield from if_given(human, FOR_TRIALS, "the function under `read` reads the file")
        return
    if not human.by_region:
        yield from if_given(human, ["skip_first"], "only responses `by_region` are to single words")
    needs = {"item": "suite", "condition": "suite", "region": "by_region"}
    for column in human.columns:
        if column in needs and not getattr(human, needs[column]):
            yield Ignored(f"columns.{column}", f"that column is read only with `{needs[column]}`. Add that.")
        elif column == "participant" and human.means:
            yield Ignored("columns.participant", "`means` have no participants. Leave one of them out.")


def _at_any_scale(experiment: Experiment, study: Study) -> Iterator[Ignored]:
    config = experiment.config
    if not study.file("analysis.py"):
        yield from if_given(study, FOR_ITS_CODE, "it is for an analysis.py, and the study has none")
        if study.human and study.human.read:
            yield Ignored("human.read", "its table is for an analysis.py, and the study has none. Leave it out.")
    for name in study.benchmarks:
        is_offered = any(name in scale.benchmarks for scale in config.scales.values())
        if not is_offered and not (resource("suites") / f"{name}.yaml").exists():
            yield Ignored(f"benchmarks: {name}", "no scale has it among its `benchmarks`. Add it there.")
    if study.human:
        yield from (found.under("human.") for found in _human(study.human))
    if study.probe:
        yield from (found.under("probe.") for found in if_repeated(study.probe, ("layers", "seeds")))
    if study.design and config.designs[study.design].pending:
        yield Ignored("design.pending", "the workflow sets it. Choose the runs to train by `design_runs`.")
    for name, contrast in study.contrasts.items():
        for choice in (choice for choice in contrast.choices if contrast.variants[choice] == contrast):
            yield Ignored(f"contrasts.{name}.choices.{choice}", "it changes nothing in its contrast. Leave it out.")
    for role in experiment.arm_roles(study):
        model = config.models[study.models[role]]
        assert isinstance(model, CorpusModel)
        if model.edit and (study.arms or (study.ngram_only and isinstance(model, NgramModel))):
            cause = f"in an arm, the arm's edit takes the place of {model.edit}. Put the actions of both in each arm."
            yield Ignored(f"models.{role}.edit", cause)
    if study.design and set(study.models_by_role.values()) == set(experiment.aligned_models(study)):
        yield from if_given(study, ["brief_scores"], "a design's runs are always scored so")
    if not experiment.edits_of_study(study):
        yield from if_given(study, ["examples"], "they show what edits do, and the study has none")
    if study.audit_treebank and not experiment.audited_detectors(study):
        yield Ignored("audit_treebank", "no detector of its edits has `trees`, to say what it should find there.")
    if study.file("claims.yml"):
        yield Ignored("claims.yml", "claims are read from claims.yaml. Rename it.")


def find(experiment: Experiment, study: Study, folder: StudyFolder | None) -> Iterator[Ignored]:
    yield from _at_any_scale(experiment, study)
    for found in (*_arms(experiment, study), *_suites(study), *_people_in_a_design(experiment, study)):
        if not (folder and _serves_another_scale(found, experiment.config.scale, folder)):
            yield found
