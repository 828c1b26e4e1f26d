# The jobs that take more than an expression to describe. Snakemake's linter wants functions apart from rules.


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
    design = experiment.designs.get(name)
    params = {edit: inputs.edit_params(edit) for factor in factors for edit in factor}
    return Job(
        "plan_alignment",
        f"patches/aligned/{corpus}.{tokenizer}.{name}",
        inputs=dict(
            corpus=f"{ROOT}/corpora/{corpus}", parse=inputs.parse(corpus), tokens=f"{ROOT}/tokens/{corpus}.{tokenizer}"
        ),
        params=dict(
            name=name,
            factors=factors,
            added=len(factors) - design.first_factors if design else 0,
            reserve=design.reserve if design else 0,
            edits={edit: own["edit"] for edit, own in params.items()},
            detectors={key: value for own in params.values() for key, value in own["detectors"].items()},
            pipeline=settings.parser,
            content=[own["content"] for own in params.values()],
        ),
        after=[f"{ROOT}/patterns.json"],
    )


def plan_job():
    other = compared_config(started, config, workflow.config_settings.overwrite_config)
    ours = experiment.stored() | dict(archive=settings.archive, effect=settings.effect)
    return Job("show_plan", "plan", params=dict(config=ours, other=other, decided=decided))


def overlap_job(study):
    texts = [
        (
            f"{ROOT}/corpora/{settings.models[run.model].corpus}",
            inputs.tokens(run),
            inputs.patches(run),
            edit := experiment.edit_of(run),
            next(iter(inputs.edited_suites(edit)), None),
        )
        for run in experiment.edited_texts(experiment.studies[study])
    ]
    suites = [f"{ROOT}/suites/{name}.json" for name in experiment.suites.names[study].values()]
    folders = list(dict.fromkeys(path for text in texts for path in (*text[:3], text[4]) if path))
    return Job(
        "count_overlap", f"audits/{study}.test_sentences.csv", dict(suites=suites, folders=folders), dict(texts=texts)
    )


def detectors_job(study):
    treebank, names = experiment.studies[study].audit_treebank, experiment.audited_detectors(experiment.studies[study])
    origins = [treebank.path or treebank.source]
    params = dict(treebank=treebank.but(label=""), names=names, detectors=experiment.detectors(names))
    params |= dict(pipeline=settings.parser, version=inputs.parser_version, content=inputs.content(origins))
    after = [f"{ROOT}/patterns.json", *inputs.fetched(origins)]
    return Job("audit_detectors", f"measurements/detectors/{study}.parquet", params=params, after=after)


def illustration_job(study):
    edits = {name: inputs.edit_params(name) for name in experiment.illustrated_edits(study)}
    own, suites = experiment.studies[study], experiment.quotable_suites(study)
    stimuli = [(one, suites[one.suite]) for one in own.contrasts.values() if one.suite in suites and not own.examples]
    files = [file for _, path in stimuli for file in inputs.of_suite(path)]
    return Job(
        "illustrate_edits",
        f"measurements/illustrations/{study}.parquet",
        params=dict(
            edits={name: one["edit"] for name, one in edits.items()},
            detectors={key: value for one in edits.values() for key, value in one["detectors"].items()},
            pipeline=settings.parser,
            examples=own.examples,
            stimuli=stimuli,
            content=[inputs.content(files), *(one["content"] for one in edits.values())],
        ),
        after=[f"{ROOT}/patterns.json"],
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
    params = dict(run=ROOT, archive=settings.archive, keys=orders.for_the_archive(), former_keys=orders.former_keys)
    params |= dict(reuse=settings.reuse, drop_runs=settings.drop_runs)
    return Job("write_archive", "archive", inputs=dict(finished=finished), params=params)


def run_inputs(run):
    """List the files that training and scoring a run read."""
    stages = (run.but(snapshot=at or None) for at in orders.by_run[run].stages)
    files = [inputs.tokens(run), *(path for stage in stages for path in inputs.suites(stage))]
    if run.id in decided.to_train:
        files += [inputs.patches(run), orders.by_run[run].rates, *inputs.searched_edits(run)]
        files += map(inputs.weights, experiment.starts(run))
    return list(filter(None, files))


def order_of(run):
    return replace(orders.by_run[run], weights="needed") if run.id in decided.weights_needed else orders.by_run[run]


def batch_job(step, batch):
    some = [runs[name] for name in jobs.all[batch]]
    files = list(dict.fromkeys(path for run in some for path in run_inputs(run)))
    params = dict(orders=list(map(order_of, some)), root=ROOT)
    return Job(step, f"batches/{batch}.json", after=files, inert=params, is_due=True)


def training_minutes(batch):
    return 30 + sum(5 + 90 * sizes.gpu_hours(runs[name]) for name in jobs.all[batch])


def first_run(wildcards):
    return runs[jobs.all[wildcards.batch][0]]


def collected(group):
    """List a group's measurements and models, under the scale's folder."""
    stages = (stage for run in group for stage in orders.by_run[run].stages.values())
    return [
        *(f"measurements/scores/{stage.name}" for stage in stages if stage.is_scored),
        *(f"models/{run.id}" for run in group if run.id not in decided.without_weights),
        *(f"measurements/curves/{run.id}.parquet" for run in group if run in experiment.trained),
    ]


def collecting_job(group):
    own, archived = [orders.by_run[run] for run in group], [run.id for run in group if run.id in decided.archived]
    tokens = {order.text.tokens: None for order in own if order.name not in archived}
    witness = decided.witness(group, orders)
    text = witness and [witness.text.tokens, witness.text.patches]
    asked = [(order.spec.key, order.names, order.stages) for order in own]
    return Job(
        "collect_runs",
        collected(group)[0],
        inputs=dict(tokens=list(tokens), text=text and list(filter(None, text))),
        params=dict(asked=asked, archived=archived, witness=witness and witness.name),
        inert=dict(orders=own, archive=settings.archive, former_keys=orders.former_keys if archived else {}, root=ROOT),
    )


def batches_of(group):
    names = {run.id for run in group}
    return [f"{ROOT}/batches/{batch}.json" for batch, some in jobs.all.items() if some[0] in names]


def pretrained_job(run):
    return Job(
        "score_pretrained",
        f"measurements/scores/{run.id}",
        inputs=dict(receipt=inputs.weights(run), suites=inputs.suites(run)),
        params=dict(stage=orders.stage(run), root=ROOT),
    )


def packing_job():
    named = [study for name, study in experiment.studies.items() if name in workflow.dag_settings.targets]
    wanted = {run.id for study in named or experiment.studies.values() for run in experiment.runs_behind(study)}
    left_out = packing.cannot_travel(orders, missing := wanted.intersection(decided.to_train))
    some = [run for run in experiment.trained if run.id in missing and run.id not in left_out]
    params = dict(orders=list(map(order_of, some)), left_out=left_out, pack=os.environ.get(packing.FILE, "runs.zip"))
    return Job("write_pack", "pack", after=[path for run in some for path in run_inputs(run)], inert=params)


def merging_job():
    some = [
        run for run in experiment.trained if orders.by_run[run].spec.key in os.environ.get(packing.KEYS, "").split()
    ]
    params = dict(orders=list(map(order_of, some)), done=os.environ.get(packing.FILE, "done.zip"), root=ROOT)
    files = [path for run in some for path in (*run_inputs(run), inputs.patches(run)) if path]
    return Job("merge_pack", "merge", after=files, inert=params)
