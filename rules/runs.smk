# Takes tokens, patches and suites. Adds the runs that are missing to the store, and sets each out under its name.
#
# The store and the checkpoints are no rule's output, so they outlive a job that fails.


rule train_model:
    """Train and score a batch of networks."""
    input:
        job(lambda w: batch_job("train_model", w.batch), on_a_gpu=True),
    output:
        receipt=f"{ROOT}/batches/{{batch}}.json",
    log:
        f"{ROOT}/logs/train_model/{{batch}}.log",
    benchmark:
        f"{ROOT}/benchmarks/train_model/{{batch}}.tsv"
    wildcard_constraints:
        batch=one_of(jobs.train_model),
    priority: 2
    retries: cluster.retries("train_model", max(map(training_minutes, jobs.train_model), default=0))
    conda:
        "../envs/training.yaml"
    threads: lambda w: 4 if sizes.is_large(first_run(w)) else 1
    resources:
        gpu=0,
        mem_mb=growing(lambda w: sizes.training_mb(first_run(w), len(jobs.all[w.batch]))),
        runtime=cluster.minutes("train_model", lambda w: training_minutes(w.batch)),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU


use rule train_model as score_model with:
    input:
        job(lambda w: batch_job("train_model", w.batch)),
    log:
        f"{ROOT}/logs/score_model/{{batch}}.log",
    benchmark:
        f"{ROOT}/benchmarks/score_model/{{batch}}.tsv"
    wildcard_constraints:
        batch=one_of(jobs.score_model),
    priority: 0
    resources:
        gpu=0,
        mem_mb=growing(6000),
        runtime=cluster.minutes("score_model", lambda w: 30 * len(jobs.all[w.batch])),


rule fit_ngram:
    """Fit and score a batch of modified Kneser-Ney models."""
    input:
        job(lambda w: batch_job("fit_ngram", w.batch)),
    output:
        receipt=f"{ROOT}/batches/{{batch}}.json",
    log:
        f"{ROOT}/logs/fit_ngram/{{batch}}.log",
    benchmark:
        f"{ROOT}/benchmarks/fit_ngram/{{batch}}.tsv"
    wildcard_constraints:
        batch=one_of(jobs.fit_ngram),
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 3000 + 250 * sizes.millions(experiment.data(first_run(w)))),
        runtime=cluster.minutes(
            "fit_ngram", lambda w: len(jobs.all[w.batch]) * (20 + 0.3 * sizes.millions(experiment.data(first_run(w))))
        ),
    shell:
        STEP


for first, group in groups(experiment).items():

    rule:
        """Set a model's runs out under their names, from the store or the archive."""
        name:
            f"collect_{first.replace('.', '_')}"
        input:
            job(lambda w, group=group: collecting_job(group)),
            batches=batches_of(group),
        output:
            [(str if path.endswith(".parquet") else directory)(f"{ROOT}/{path}") for path in collected(group)],
        log:
            f"{ROOT}/logs/collect_runs/{first}.log",
        benchmark:
            f"{ROOT}/benchmarks/collect_runs/{first}.tsv"
        localrule: True
        conda:
            "../envs/analysis.yaml"
        shell:
            STEP


rule rank_learning_rates:
    """Order the rates that were tried by their held-out loss."""
    input:
        job(
            lambda w: Job(
                "rank_learning_rates",
                f"learning_rates/{w.model}.json",
                dict(curves=[f"{ROOT}/measurements/curves/{run.id}.parquet" for run in experiment.trials(w.model)]),
            )
        ),
    output:
        rates=f"{ROOT}/learning_rates/{{model}}.json",
    log:
        f"{ROOT}/logs/rank_learning_rates/{{model}}.log",
    benchmark:
        f"{ROOT}/benchmarks/rank_learning_rates/{{model}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP
