"""What each study's analysis is told."""

from rearing.edits.actions.remove_random import RemoveRandom
from rearing.experiment.experiment import Experiment
from rearing.experiment.surface import edit_facts, texts_of, with_searches
from rearing.migrate import probe_place
from rearing.models.settings import CorpusModel
from rearing.study.settings import Figure, Study
from rearing.study.setup import OVERVIEW, Contents, Setup

TRAINING = Figure(
    caption="Held-out loss in training. Each run should fall smoothly, and edited corpora should end near the rest. "
    "Losses are comparable only between models that share a tokenizer."
)


def study_setups(experiment: Experiment) -> dict[str, Setup]:
    return {name: _setup(experiment, name) for name in experiment.studies} | {OVERVIEW: _overview(experiment)}


def paper_contents(experiment: Experiment, setups: dict[str, Setup]) -> Contents:
    suites = {name: experiment.quotable_suites(name) for name, study in experiment.studies.items() if study.contrasts}
    config = experiment.config
    return Contents(
        paper=config.paper, scale_label=experiment.scale.label, rehearsal=config.rehearse, setups=setups, suites=suites
    )


def _setup(experiment: Experiment, name: str) -> Setup:
    study, config = experiment.studies[name], experiment.config
    members = list(experiment.members(study))
    files: dict[str, dict[str, str]] = {}
    if study.human_data:
        files["ratings"] = {name: f"outside/ratings/{name}.parquet"}
    counted = config.models[name_of_it] if (name_of_it := study.models.get(study.count_voices or "")) else None
    if isinstance(counted, CorpusModel) and name_of_it not in config.leave_out:
        files["voices"] = {counted.corpus: f"voices/{counted.corpus}.parquet"}
    design = experiment.designs[study.design] if study.design else None
    if refilled := [edit for edit in study.edits if not (study.aligned and edit in study.arms)]:
        model = config.models[study.models[experiment.arm_roles(study)[0]]]
        assert isinstance(model, CorpusModel)
        files["edits"] = {edit: f"edits/{model.corpus}.{model.tokenizer}.{edit}.parquet" for edit in refilled}
    for network in list(experiment.aligned_models(study).values())[:1]:
        files["alignments"] = {
            name: f"alignments/{network.corpus}.{network.tokenizer}.{experiment.alignment(study)}.parquet"
        }
    if study.released:
        files["released"] = {name: f"outside/released/{name}.parquet"}
    if experiment.illustrated_edits(name):
        files["illustrations"] = {name: f"illustrations/{name}.parquet"}
    if study.audit_treebank:
        files["detectors"] = {name: f"detectors/{name}.parquet"}
    if study.probe:
        files["probes"] = {probe: f"probes{probe_place(name)}/{probe}.parquet" for probe in study.probe.probes}
        files["stimuli"] = {name: f"probed_stimuli{probe_place(name)}"}
    benchmarks = {suite: stored for suite, stored in experiment.suites.benchmarks.items() if suite in study.benchmarks}
    aimed = [edit for contrast in study.contrasts.values() for edit in contrast.targets]
    edits = [*study.edits, *(design.names if design else ())]
    setup = Setup(
        name=name,
        scale=config.scale,
        study=study,
        members=members,
        suites=experiment.suites.names[name] | benchmarks,
        references=experiment.references(study),
        competence_suites=experiment.suites.of_reports.get(name, {}),
        samples=experiment.suites.samples.get(name, {}),
        files=files,
        edit_labels={edit: config.edits[edit].label or edit for edit in (*edits, *aimed)},
        doses={edit: dose for edit in edits if (dose := config.edits[edit].dose)},
        design=design,
        controls=[edit for edit in edits if all(isinstance(one, RemoveRandom) for one in config.edits[edit].actions)],
        caveat=experiment.scale.caveat,
    )
    return _for_the_checks(experiment, setup) if study.contrasts else setup


def _for_the_checks(experiment: Experiment, setup: Setup) -> Setup:
    study, config, audits = setup.study, experiment.config, {}
    models = {role: name for role, name in study.models_by_role.items() if name not in config.leave_out}
    texts = {role: text for role, text in texts_of(config, study).items() if role.partition(".")[0] in models}
    edits = {text.edit: with_searches(config, edit_facts(config, text.edit)) for text in texts.values() if text.edit}
    for role, text in texts.items() if study.file("claims.yaml") else ():
        model = config.models[name := models[role.partition(".")[0]]]
        if text.edit and edits[text.edit].removes and isinstance(model, CorpusModel):
            aligned = experiment.alignment(study) if name in experiment.aligned_models(study) else None
            path = f"{'alignments' if aligned else 'edits'}/{model.corpus}.{model.tokenizer}.{aligned or text.edit}"
            audits[f"{text.of}.{text.edit}"] = f"{path}.parquet"
    first = next((member.run for member in setup.members if member.run.number), None)
    scored = experiment.suites_scored(first) if first else []
    others = [suite for suite in scored if suite not in setup.suites.values()]
    return setup.but(
        texts=texts,
        edits=edits,
        files=setup.files | ({"audits": audits} if audits else {}),
        scored_suites=list(dict.fromkeys([*setup.suites, *others])),
        lists_spillover=not study.design or experiment.studies_by_design[study.design][0] == setup.name,
    )


def _overview(experiment: Experiment) -> Setup:
    models = (experiment.config.models[run.model] for run in experiment.runs.values())
    corpora = [
        c for model in models if isinstance(model, CorpusModel) for c in reversed(experiment.lineage(model.corpus))
    ]
    figures = {"training": TRAINING} if experiment.trained else {}
    return Setup(
        name=OVERVIEW,
        scale=experiment.config.scale,
        study=Study(tables=["corpora", "models", "training", "benchmarks"], figures=figures),
        members=[member.but(role=member.run.model) for member in experiment.scored.values()],
        suites=experiment.suites.benchmarks,
        files={
            "corpora": {experiment.corpus_label(corpus): f"corpora/{corpus}.parquet" for corpus in corpora},
            "curves": {run.id: f"curves/{run.id}.parquet" for run in experiment.trained},
        },
    )
