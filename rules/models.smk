# Takes corpora. Gives tokenizers, token streams, and trained models with their curves.


rule doctor:
    """Check and time a GPU with the real networks, before any is trained on it."""
    input:
        job(
            lambda w: Job(
                "examine",
                "doctor.json",
                params=dict(trials=real_sizes.networks_to_try(), compiled=settings.compute.compile),
            )
        ),
    output:
        report=DOCTOR,
    log:
        f"{ROOT}/logs/doctor.log",
    benchmark:
        f"{ROOT}/benchmarks/doctor.tsv"
    priority: 5
    conda:
        "../envs/training.yaml"
    threads: 2
    resources:
        gpu=0,
        mem_mb=growing(24000),
        runtime=cluster.minutes("doctor", 30),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU


rule train_tokenizer:
    """Train a byte-level BPE tokenizer on the unedited corpus, or take a pretrained model's."""
    input:
        job(
            lambda w: Job(
                "train_tokenizer",
                f"tokenizers/{w.corpus}.{w.tokenizer}",
                inputs=dict(corpus=f"{ROOT}/corpora/{w.corpus}", model=inputs.tokenizer_model(w.tokenizer)),
                params=dict(settings=settings.tokenizers[w.tokenizer]),
            )
        ),
    output:
        tokenizer=directory(f"{ROOT}/tokenizers/{{corpus}}.{{tokenizer}}"),
    log:
        f"{ROOT}/logs/train_tokenizer/{{corpus}}.{{tokenizer}}.log",
    benchmark:
        f"{ROOT}/benchmarks/train_tokenizer/{{corpus}}.{{tokenizer}}.tsv"
    priority: 3
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 30 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("train_tokenizer", lambda w: 10 + 0.3 * sizes.millions(w.corpus)),
    shell:
        STEP


rule tokenize_corpus:
    """Turn a corpus, edited or not, into one stream of token ids."""
    input:
        job(
            lambda w: Job(
                "tokenize_corpus",
                f"tokens/{w.data}",
                inputs=dict(corpus=inputs.sentences(w.data), tokenizer=inputs.tokenizer(w.data)),
            )
        ),
    output:
        tokens=directory(f"{ROOT}/tokens/{{data}}"),
    log:
        f"{ROOT}/logs/tokenize_corpus/{{data}}.log",
    benchmark:
        f"{ROOT}/benchmarks/tokenize_corpus/{{data}}.tsv"
    priority: 1
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 10 * sizes.millions(w.data)),
        runtime=cluster.minutes("tokenize_corpus", lambda w: 10 + 0.3 * sizes.millions(w.data)),
    shell:
        STEP


rule train_model:
    """Train one network, unless the store has it. The store and the checkpoints are no output, and outlive a job."""
    input:
        job(lambda w: training_job(runs[w.run]), on_a_gpu=True),
    output:
        model=directory(f"{ROOT}/models/{{run}}"),
        curve=f"{ROOT}/measurements/curves/{{run}}.parquet",
    log:
        f"{ROOT}/logs/train_model/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/train_model/{{run}}.tsv"
    wildcard_constraints:
        run=one_of(run.id for run in experiment.trained if run.id not in reused),
    priority: 2
    retries: cluster.retries("train_model", max(map(training_minutes, experiment.trained), default=0))
    conda:
        "../envs/training.yaml"
    threads: lambda w: 4 if sizes.is_large(runs[w.run]) else 1
    resources:
        gpu=0,
        mem_mb=growing(lambda w: 4000 + 100 * sizes.parameters(runs[w.run]) / 1e6),
        runtime=cluster.minutes("train_model", lambda w: training_minutes(runs[w.run])),
    params:
        gpus=gpus_given,
    shell:
        STEP_ON_A_GPU


rule rank_learning_rates:
    """Order the rates that were tried by their held-out loss."""
    input:
        job(
            lambda w: Job(
                "rank_learning_rates",
                f"learning_rates/{w.model}.json",
                inputs=dict(models=list(map(trial_result, experiment.trials(w.model)))),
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


rule fit_ngram:
    """Fit a modified Kneser-Ney model, unless the store has it."""
    input:
        job(
            lambda w: Job(
                "fit_ngram",
                f"models/{w.run}",
                inputs=dict(tokens=inputs.tokens(runs[w.run])),
                params=dict(order=settings.models[runs[w.run].model].order),
                after=inputs.searched_edits(runs[w.run]),
                inert=dict(root=ROOT),
            )
        ),
    output:
        model=directory(f"{ROOT}/models/{{run}}"),
    log:
        f"{ROOT}/logs/fit_ngram/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/fit_ngram/{{run}}.tsv"
    wildcard_constraints:
        run=one_of(run.id for run in experiment.ngrams),
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 250 * sizes.millions(experiment.data(runs[w.run]))),
        runtime=cluster.minutes("fit_ngram", lambda w: 10 + 0.3 * sizes.millions(experiment.data(runs[w.run]))),
    shell:
        STEP
