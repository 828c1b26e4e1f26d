# Takes an encoder and a treebank. Gives a probe for each layer, and their distances on the stimuli.
#
# {place} sets one study's probes apart from another's.

probed = {probe_place(name): name for name, study in experiment.studies.items() if study.probe}
probing = {place: experiment.studies[name].probe for place, name in probed.items()}


wildcard_constraints:
    place=one_of(probed),
    probe="[a-z0-9]+",


rule build_treebank:
    """Read the treebank, or draw a silver one from a stored parse."""
    input:
        job(lambda w: treebank_job(w.place)),
    output:
        trees=f"{ROOT}/probes{{place}}/treebank.json",
    log:
        f"{ROOT}/logs/build_treebank{{place}}.log",
    benchmark:
        f"{ROOT}/benchmarks/build_treebank{{place}}.tsv"
    priority: 3
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=cluster.minutes("build_treebank", 15),
    shell:
        STEP


rule embed_treebank:
    """Run the encoder once for all layers. The untrained one runs at the chosen layer alone."""
    input:
        job(
            lambda w: Job(
                "embed_treebank",
                f"probes{w.place}/vectors/{w.encoder}",
                inputs=dict(
                    treebank=f"{ROOT}/probes{w.place}/treebank.json",
                    model=inputs.encoder(probed[w.place]),
                    choice=f"{ROOT}/probes{w.place}/layer.json" if w.encoder == "untrained" else None,
                ),
                params=dict(layers=probing[w.place].layers),
            ),
            on_a_gpu=True,
        ),
    output:
        vectors=temp(directory(f"{ROOT}/probes{{place}}/vectors/{{encoder}}")),
    log:
        f"{ROOT}/logs/embed_treebank{{place}}/{{encoder}}.log",
    benchmark:
        f"{ROOT}/benchmarks/embed_treebank{{place}}/{{encoder}}.tsv"
    wildcard_constraints:
        encoder="trained|untrained",
    priority: 2
    conda:
        "../envs/training.yaml"
    threads: 2
    resources:
        gpu=0,
        mem_mb=growing(8000),
        runtime=cluster.minutes("embed_treebank", 45),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU


rule fit_probe:
    """Fit one probe, with one layer mapped into memory."""
    input:
        job(lambda w: probe_job(w.place, w.probe)),
    output:
        probe=f"{ROOT}/probes{{place}}/{{probe}}.safetensors",
        metrics=f"{ROOT}/measurements/probes{{place}}/{{probe}}.parquet",
    log:
        f"{ROOT}/logs/fit_probe{{place}}/{{probe}}.log",
    benchmark:
        f"{ROOT}/benchmarks/fit_probe{{place}}/{{probe}}.tsv"
    priority: 2
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=cluster.minutes("fit_probe", 20),
    shell:
        STEP


rule choose_layer:
    """Choose the layer on the treebank's dev set, before any stimulus is seen."""
    input:
        job(
            lambda w: Job(
                "choose_layer",
                f"probes{w.place}/layer.json",
                inputs=dict(
                    metrics=[f"{ROOT}/measurements/probes{w.place}/layer{n}.parquet" for n in probing[w.place].layers]
                ),
            )
        ),
    output:
        choice=f"{ROOT}/probes{{place}}/layer.json",
    log:
        f"{ROOT}/logs/choose_layer{{place}}.log",
    benchmark:
        f"{ROOT}/benchmarks/choose_layer{{place}}.tsv"
    priority: 2
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule measure_stimuli:
    """Write the study's sentences, and measure them with each probe."""
    input:
        job(
            lambda w: Job(
                "measure_stimuli",
                f"measurements/probed_stimuli{w.place}",
                inputs=dict(
                    model=inputs.encoder(probed[w.place]),
                    probes=[f"{ROOT}/probes{w.place}/{name}.safetensors" for name in probing[w.place].probes],
                ),
                params=dict(
                    stimuli=probing[w.place].stimuli,
                    sentences=probing[w.place].sentences,
                    content=inputs.content(function_files(probing[w.place].stimuli)),
                ),
            ),
            on_a_gpu=True,
        ),
    output:
        distances=directory(f"{ROOT}/measurements/probed_stimuli{{place}}"),
        listing=f"{ROOT}/probes{{place}}/stimuli.csv",
    log:
        f"{ROOT}/logs/measure_stimuli{{place}}.log",
    benchmark:
        f"{ROOT}/benchmarks/measure_stimuli{{place}}.tsv"
    priority: 2
    conda:
        "../envs/training.yaml"
    threads: 2
    resources:
        gpu=0,
        mem_mb=growing(8000),
        runtime=cluster.minutes("measure_stimuli", 45),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU
