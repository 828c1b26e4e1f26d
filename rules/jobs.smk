# The jobs that take more than an expression to describe. Snakemake's linter wants functions apart from rules.


def training_job(run):
    recipe = experiment.recipe(run)
    return Job(
        "train_model",
        f"models/{run.id}",
        inputs=dict(tokens=inputs.tokens(run), rates=inputs.rates(run)),
        params=dict(
            architecture=settings.architectures[experiment.network(run.model).architecture],
            recipe=recipe.but(micro_batch=None),
            seed=run.seed,
            snapshots=experiment.snapshots(run),
            rate_rank=int(run.second_rate),
        ),
        inert=dict(recipe=recipe, root=ROOT),
    )


def training_minutes(run):
    return 30 + 90 * sizes.gpu_hours(run)


def patterns_job():
    corpora = [corpus for study in experiment.studies.values() for corpus in experiment.corpora(study)]
    used = [name for edit in experiment.edits.values() for name in edit.detectors]
    return Job(
        "check_patterns",
        "patterns.json",
        params=dict(
            edits={name: edit.unnamed for name, edit in experiment.edits.items()},
            detectors=experiment.detectors([*used, *(settings.corpora[corpus].keep for corpus in corpora)]),
            pipeline=settings.parser,
            content=inputs.content(file for edit in experiment.edits.values() for file in edit.files),
        ),
        after=[f"{ROOT}/sources/spacy/parser.json"],
    )


def overlap_job(study):
    edited = experiment.edited_corpora(experiment.studies[study])
    corpora, _, edits = (dict.fromkeys(names) for names in zip(*(data.split(".") for data in edited)))
    return Job(
        "count_overlap",
        f"audits/{study}.test_sentences.csv",
        inputs=dict(
            suites=[f"{ROOT}/suites/{name}.json" for name in experiment.suites.names[study].values()],
            corpora=[f"{ROOT}/corpora/{corpus}" for corpus in corpora],
            edited=list(map(inputs.sentences, edited)),
            edited_suites=inputs.edited_suites(*edits),
        ),
    )


def released_job(study):
    released = experiment.studies[study].released
    origins = [released.path or released.source]
    return Job(
        "prepare_released",
        f"measurements/outside/released/{study}.parquet",
        params=dict(released=released, content=inputs.content(origins)),
        after=inputs.fetched(origins),
    )


def treebank_job(place):
    treebank = probing[place].treebank
    origins, silver = [*treebank.paths, *treebank.sources], treebank.silver_of
    return Job(
        "build_treebank",
        f"probes{place}/treebank.json",
        inputs=dict(corpus=silver and f"{ROOT}/corpora/{silver}", parse=inputs.parse(silver) if silver else []),
        params=dict(treebank=treebank.but(label=""), content=inputs.content(origins)),
        after=inputs.fetched(origins),
    )


def probe_job(place, name):
    probe, folder = probing[place].probes[name], f"{ROOT}/probes{place}"
    return Job(
        "fit_probe",
        f"probes{place}/{name}.safetensors",
        inputs=dict(
            vectors=f"{folder}/vectors/{'untrained' if probe.kind == 'untrained' else 'trained'}",
            choice=f"{folder}/layer.json" if probe.layer is None else None,
        ),
        params=dict(**probe._asdict(), rank=probing[place].rank),
    )


def analysis_job(setup):
    return Job(
        "analyse_study",
        f"analyses/{setup.name}",
        inputs=dict(measurements=inputs.measurements(setup)),
        params=dict(setup=setup, root=ROOT, content=inputs.content(inputs.of_analysis(setup))),
    )


def plot_job(setup):
    return Job(
        "plot_study",
        f"figures/{setup.name}",
        inputs=dict(analysis=f"{ROOT}/analyses/{setup.name}"),
        params=dict(setup=setup, content=inputs.content([setup.study.file("figures.py")])),
    )


def caption_file(caption):
    return str(scratch_file("caption.rst", f"{{% raw %}}{caption}{{% endraw %}}").absolute())


def archive_job():
    # A rehearsal is refused, and need not be finished first.
    finished = [] if settings.rehearse else [*rules.paper.input, *rules.tables.input]
    params = dict(run=ROOT, archive=settings.archive)
    return Job("write_archive", "archive", inputs=dict(finished=finished), params=params)
