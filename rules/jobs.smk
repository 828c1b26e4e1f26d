# The jobs that take more than an expression to describe. Snakemake's linter wants functions apart from rules.


def training_job(run):
    recipe, starts = experiment.recipe(run), experiment.starts(run)[:1]
    return Job(
        "train_model",
        f"models/{run.id}",
        inputs=dict(
            tokens=inputs.tokens(run), rates=inputs.rates(run), **{"start": inputs.weights(one) for one in starts}
        ),
        params=dict(
            architecture=settings.architectures[experiment.network(run.model).architecture],
            recipe=recipe.but(micro_batch=None),
            seed=run.seed,
            snapshots=experiment.snapshots(run),
            rate_rank=int(run.second_rate),
            **{"start_at": one.snapshot for one in starts},
        ),
        after=inputs.searched_edits(run),
        inert=dict(recipe=recipe, root=ROOT, run_key=keys.of_run(run)),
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
            content=[part for name in experiment.edits for part in inputs.edit_content(name)],
        ),
        after=[f"{ROOT}/sources/spacy/parser.json"],
    )


def alignment_job(corpus, tokenizer, name):
    factors = experiment.alignments[name]
    params = {edit: inputs.edit_params(edit) for factor in factors for edit in factor}
    return Job(
        "plan_alignment",
        f"alignments/{corpus}.{tokenizer}.{name}",
        inputs=dict(
            corpus=f"{ROOT}/corpora/{corpus}", parse=inputs.parse(corpus), tokens=f"{ROOT}/tokens/{corpus}.{tokenizer}"
        ),
        params=dict(
            name=name,
            factors=factors,
            edits={edit: own["edit"] for edit, own in params.items()},
            detectors={key: value for own in params.values() for key, value in own["detectors"].items()},
            pipeline=settings.parser,
            content=[own["content"] for own in params.values()],
        ),
        after=[f"{ROOT}/patterns.json"],
    )


def assembly_job(corpus, tokenizer, name, levels):
    chosen = zip(experiment.alignments[name], map(int, levels.split("-")))
    return Job(
        "assemble_corpus",
        f"edited/{corpus}.{tokenizer}.{name}+{levels}",
        inputs=dict(
            alignment=f"{ROOT}/alignments/{corpus}.{tokenizer}.{name}",
            corpus=f"{ROOT}/corpora/{corpus}",
            tokens=f"{ROOT}/tokens/{corpus}.{tokenizer}",
        ),
        params=dict(edits=[factor[level - 1] for factor, level in chosen if level]),
    )


def scoring_job(run):
    brief = experiment.brief_suites(run)
    return Job(
        "score_model",
        f"measurements/scores/{run.id}",
        inputs=dict(model=inputs.weights(run), suites=inputs.suites(run)),
        params=dict(name=run.id, snapshot=inputs.snapshot(run), code=code("score_model"), brief=brief),
        inert=dict(cache=f"{ROOT}/cache/{run.id}"),
    )


def reuse_job(step, output, run):
    return Job(step, output, params=reused[run].model_dump(), inert=dict(archive=settings.archive))


def trial_result(run):
    return f"{ROOT}/measurements/curves/{run.id}.parquet" if run.id in reused else inputs.weights(run)


def plan_job():
    other = compared_config(started, config, workflow.config_settings.overwrite_config)
    ours = experiment.stored() | dict(archive=settings.archive, effect=settings.effect)
    return Job("show_plan", "plan", params=dict(config=ours, other=other, reused=list(reused)))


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
    params = dict(run=ROOT, archive=settings.archive, keys=keys.for_the_archive())
    params |= dict(reuse=settings.reuse, drop_runs=settings.drop_runs)
    return Job("write_archive", "archive", inputs=dict(finished=finished), params=params)
