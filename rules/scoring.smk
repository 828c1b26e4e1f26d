# Takes models and suites. Gives a table of region surprisals for each model on each suite.


rule build_suite:
    """Turn a suite's table or templates into sentences and regions."""
    input:
        files=lambda w: paths.suite(w.suite),
    output:
        suite=f"{ROOT}/suites/{{suite}}.json",
        listing=f"{ROOT}/suites/{{suite}}.csv",
    log:
        f"{ROOT}/logs/build_suite/{{suite}}.log",
    benchmark:
        f"{ROOT}/benchmarks/build_suite/{{suite}}.tsv"
    priority: 4
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        code=code("build_suite"),
        path=lambda w: str(experiment.suite_files[w.suite]),
        most=settings.scales[settings.scale].items or "",
    shell:
        "rearing step build_suite --log {log:q} --name {wildcards.suite:q} --path {params.path:q} "
        "--items {params.most:q} --out {output.suite:q} --listing {output.listing:q}"


rule score_model:
    """Score one model on all suites. Only the suites that have changed are computed again."""
    input:
        model=lambda w: paths.weights(runs[w.run]),
        suites=paths.built_suites(experiment.suites),
    output:
        scores=directory(f"{ROOT}/measurements/scores/{{run}}"),
    log:
        f"{ROOT}/logs/score_model/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/score_model/{{run}}.tsv"
    wildcard_constraints:
        run=one_of(name for name in experiment.scored if not real_sizes.is_large(runs[name])),
    conda:
        "../envs/training.yaml"
    resources:
        gpu=0,
        mem_mb=growing(6000),
        runtime=growing(30),
    params:
        code=code("score_model"),
        snapshot=lambda w: paths.snapshot(runs[w.run]),
        cache=lambda w: f"{ROOT}/cache/{w.run}",
    shell:
        "rearing step score_model --log {log:q} --name {wildcards.run:q} --model {input.model:q} "
        "--snapshot {params.snapshot:q} --suites {input.suites:q} --code {params.code:q} --gpus {resources.gpu:q} "
        "--cache {params.cache:q} --out {output.scores:q}"


use rule score_model as score_large_model with:
    wildcard_constraints:
        run=one_of(name for name in experiment.scored if real_sizes.is_large(runs[name])),
    priority: 2
    threads: lambda w: 2 if sizes.is_large(runs[w.run]) else 1
    resources:
        gpu=0,
        mem_mb=growing(12000),
        runtime=growing(60),


rule import_scores:
    """Bring in someone else's scores, for the suites that they cover."""
    input:
        files=lambda w: paths.imported(runs[w.run]),
        suites=paths.built_suites(experiment.suites),
    output:
        scores=directory(f"{ROOT}/measurements/outside/scores/{{run}}"),
    log:
        f"{ROOT}/logs/import_scores/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/import_scores/{{run}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=growing(10),
    params:
        code=code("import_scores"),
        model=lambda w: experiment.imported(runs[w.run]).as_json(),
    shell:
        "rearing step import_scores --log {log:q} --name {wildcards.run:q} --model {params.model:q} "
        "--suites {input.suites:q} --out {output.scores:q}"


rule prepare_ratings:
    """Join people's responses to the items of a study."""
    input:
        files=lambda w: paths.ratings(w.study),
        suites=lambda w: paths.built_suites(experiment.studies[w.study].suite_names),
    output:
        ratings=f"{ROOT}/measurements/outside/ratings/{{study}}.parquet",
    log:
        f"{ROOT}/logs/prepare_ratings/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/prepare_ratings/{{study}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        code=code("prepare_ratings"),
        kind=lambda w: briefs[w.study].kind,
        settings=lambda w: experiment.studies[w.study].as_json(),
    shell:
        "rearing step prepare_ratings --log {log:q} --kind {params.kind:q} --settings {params.settings:q} "
        "--suites {input.suites:q} --out {output.ratings:q}"
