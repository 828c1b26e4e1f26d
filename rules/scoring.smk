# Takes suites, and models or scores from elsewhere. Gives a table of region surprisals for each on each suite.

suite_files = experiment.suites.files


rule build_suite:
    """Turn a suite's table or templates into sentences and regions."""
    input:
        job(
            lambda w: Job(
                "build_suite",
                f"suites/{w.suite}.json",
                params=dict(
                    name=w.suite,
                    items=experiment.scale.items,
                    sample=experiment.suites.sample_sizes.get(w.suite),
                    content=inputs.content(inputs.of_suite(suite_files[w.suite])),
                    stem=suite_files[w.suite].stem,
                ),
                after=inputs.fetched(inputs.of_suite(suite_files[w.suite])),
                inert=dict(path=suite_files[w.suite]),
            )
        ),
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
    shell:
        STEP


rule score_large_model:
    """Score a pretrained model. Only the suites that have changed are computed again."""
    input:
        job(lambda w: pretrained_job(runs[w.run]), on_a_gpu=True),
    output:
        scores=directory(f"{ROOT}/measurements/scores/{{run}}"),
    log:
        f"{ROOT}/logs/score_model/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/score_model/{{run}}.tsv"
    wildcard_constraints:
        run=one_of(run.id for run in experiment.runs_where(PretrainedModel)),
    priority: 2
    conda:
        "../envs/training.yaml"
    threads: 2
    resources:
        gpu=0,
        mem_mb=growing(12000),
        runtime=cluster.minutes("score_large_model", 60),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU


rule import_scores:
    """Bring in someone else's scores, for the suites that they cover."""
    input:
        job(
            lambda w: Job(
                "import_scores",
                f"measurements/outside/scores/{w.run}",
                inputs=dict(suites=inputs.built_suites),
                params=dict(
                    name=w.run,
                    model=experiment.imported(runs[w.run]).but(label=""),
                    content=inputs.content(experiment.imported(runs[w.run]).origins),
                ),
                after=inputs.fetched(experiment.imported(runs[w.run]).origins),
            )
        ),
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
        runtime=cluster.minutes("import_scores", 10),
    shell:
        STEP


rule prepare_ratings:
    """Join people's responses to the items of a study."""
    input:
        job(
            lambda w: Job(
                "prepare_ratings",
                f"measurements/outside/ratings/{w.study}.parquet",
                params=dict(
                    human=experiment.studies[w.study].human,
                    suites=experiment.suites.of_study(w.study),
                    content=inputs.content(inputs.of_responses(w.study)),
                ),
                after=inputs.fetched(inputs.of_responses(w.study)),
            )
        ),
    output:
        ratings=f"{ROOT}/measurements/outside/ratings/{{study}}.parquet",
    log:
        f"{ROOT}/logs/prepare_ratings/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/prepare_ratings/{{study}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule prepare_released:
    """Bring in the means that a paper's authors released for their own runs."""
    input:
        job(lambda w: released_job(w.study)),
    output:
        means=f"{ROOT}/measurements/outside/released/{{study}}.parquet",
    log:
        f"{ROOT}/logs/prepare_released/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/prepare_released/{{study}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP
