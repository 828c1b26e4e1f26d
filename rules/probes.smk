# Takes an encoder and a treebank. Gives a probe for each layer, and their distances on the stimuli.


if hierarchy := experiment.hierarchy:
    treebank, probes = hierarchy.treebank, experiment.probes()
    CHOICE = f"{ROOT}/probes/layer.json"

    rule build_treebank:
        """Read the treebank, or draw a silver one from a stored parse."""
        input:
            files=paths.outside(*treebank.paths, *treebank.sources),
            corpus=[f"{ROOT}/corpora/{treebank.silver_of}"] if treebank.silver_of else [],
            parse=paths.parse(treebank.silver_of) if treebank.silver_of else [],
        output:
            trees=f"{ROOT}/probes/treebank.json",
        log:
            f"{ROOT}/logs/build_treebank.log",
        benchmark:
            f"{ROOT}/benchmarks/build_treebank.tsv"
        priority: 3
        conda:
            "../envs/training.yaml"
        resources:
            mem_mb=growing(4000),
            runtime=growing(15),
        params:
            code=code("build_treebank"),
            treebank=treebank.as_json(),
        shell:
            "rearing step build_treebank --log {log:q} --treebank {params.treebank:q} --corpus {input.corpus:q} "
            "--parse {input.parse:q} --out {output.trees:q}"

    rule embed_treebank:
        """Run the encoder once for all layers. The untrained one runs at the chosen layer alone."""
        input:
            treebank=rules.build_treebank.output.trees,
            model=paths.encoder(),
            choice=lambda w: CHOICE if w.encoder == "untrained" else [],
        output:
            vectors=temp(directory(f"{ROOT}/probes/vectors/{{encoder}}")),
        log:
            f"{ROOT}/logs/embed_treebank/{{encoder}}.log",
        benchmark:
            f"{ROOT}/benchmarks/embed_treebank/{{encoder}}.tsv"
        wildcard_constraints:
            encoder="trained|untrained",
        priority: 2
        conda:
            "../envs/training.yaml"
        threads: 2
        resources:
            gpu=0,
            mem_mb=growing(8000),
            runtime=growing(45),
        params:
            code=code("embed_treebank"),
            layers=hierarchy.layers,
        shell:
            "rearing step embed_treebank --log {log:q} --treebank {input.treebank:q} --model {input.model:q} "
            "--layers {params.layers:q} --choice {input.choice:q} --gpus {resources.gpu:q} --out {output.vectors:q}"

    rule fit_probe:
        """Fit one probe, with one layer mapped into memory."""
        input:
            vectors=lambda w: f"{ROOT}/probes/vectors/{'untrained' if w.probe == 'untrained' else 'trained'}",
            choice=lambda w: CHOICE if probes[w.probe].layer is None else [],
        output:
            probe=f"{ROOT}/probes/{{probe}}.safetensors",
            metrics=f"{ROOT}/measurements/probes/{{probe}}.parquet",
        log:
            f"{ROOT}/logs/fit_probe/{{probe}}.log",
        benchmark:
            f"{ROOT}/benchmarks/fit_probe/{{probe}}.tsv"
        wildcard_constraints:
            probe=one_of(probes),
        priority: 2
        conda:
            "../envs/training.yaml"
        resources:
            mem_mb=growing(4000),
            runtime=growing(20),
        params:
            code=code("fit_probe"),
            kind=lambda w: probes[w.probe].kind,
            layer=lambda w: "" if probes[w.probe].layer is None else probes[w.probe].layer,
            seed=lambda w: probes[w.probe].seed,
            rank=hierarchy.rank,
        shell:
            "rearing step fit_probe --log {log:q} --kind {params.kind:q} --layer {params.layer:q} "
            "--choice {input.choice:q} --seed {params.seed:q} --rank {params.rank:q} --vectors {input.vectors:q} "
            "--out {output.probe:q} --metrics {output.metrics:q}"

    rule choose_layer:
        """Choose the layer on the treebank's dev set, before any stimulus is seen."""
        input:
            metrics=[f"{ROOT}/measurements/probes/layer{layer}.parquet" for layer in hierarchy.layers],
        output:
            choice=CHOICE,
        log:
            f"{ROOT}/logs/choose_layer.log",
        benchmark:
            f"{ROOT}/benchmarks/choose_layer.tsv"
        priority: 2
        localrule: True
        conda:
            "../envs/training.yaml"
        params:
            code=code("choose_layer"),
        shell:
            "rearing step choose_layer --log {log:q} --metrics {input.metrics:q} --out {output.choice:q}"

    rule measure_stimuli:
        """Generate the wh-questions, and measure them with each probe."""
        input:
            word_lists="resources/hierarchy.yaml",
            model=paths.encoder(),
            probes=expand(rules.fit_probe.output.probe, probe=probes),
        output:
            distances=directory(f"{ROOT}/measurements/probed_stimuli"),
            listing=f"{ROOT}/probes/stimuli.csv",
        log:
            f"{ROOT}/logs/measure_stimuli.log",
        benchmark:
            f"{ROOT}/benchmarks/measure_stimuli.tsv"
        priority: 2
        conda:
            "../envs/training.yaml"
        threads: 2
        resources:
            gpu=0,
            mem_mb=growing(8000),
            runtime=growing(45),
        params:
            code=code("measure_stimuli"),
            sentences=hierarchy.sentences,
        shell:
            "rearing step measure_stimuli --log {log:q} --word-lists {input.word_lists:q} "
            "--sentences {params.sentences:q} --model {input.model:q} --probes {input.probes:q} "
            "--gpus {resources.gpu:q} --out {output.distances:q} --listing {output.listing:q}"
