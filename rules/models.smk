# Takes corpora. Gives tokenizers, token streams, and trained models with their curves.


runs = experiment.runs


rule train_tokenizer:
    """Train a byte-level BPE tokenizer on the unedited corpus, or take a pretrained model's."""
    input:
        corpus=f"{ROOT}/corpora/{{corpus}}",
        model=lambda w: paths.tokenizer_model(w.tokenizer),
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
        runtime=growing(lambda w: 10 + 0.3 * sizes.millions(w.corpus)),
    params:
        code=code("train_tokenizer"),
        settings=lambda w: settings.tokenizers[w.tokenizer].as_json(),
    shell:
        "rearing step train_tokenizer --log {log:q} --settings {params.settings:q} --corpus {input.corpus:q} "
        "--model {input.model:q} --out {output.tokenizer:q}"


rule tokenize_corpus:
    """Turn a corpus, edited or not, into one stream of token ids."""
    input:
        corpus=lambda w: paths.sentences(w.data),
        tokenizer=lambda w: paths.tokenizer(w.data),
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
        runtime=growing(lambda w: 10 + 0.3 * sizes.millions(w.data)),
    params:
        code=code("tokenize_corpus"),
    shell:
        "rearing step tokenize_corpus --log {log:q} --corpus {input.corpus:q} --tokenizer {input.tokenizer:q} "
        "--out {output.tokens:q}"


rule train_model:
    """Train one network. Its checkpoints are no output, so that they outlive a failed job."""
    input:
        tokens=lambda w: f"{ROOT}/tokens/{experiment.data(runs[w.run])}",
        rates=lambda w: paths.rates(runs[w.run]),
    output:
        model=directory(f"{ROOT}/models/{{run}}"),
        curve=f"{ROOT}/measurements/curves/{{run}}.parquet",
    log:
        f"{ROOT}/logs/train_model/{{run}}.log",
    benchmark:
        f"{ROOT}/benchmarks/train_model/{{run}}.tsv"
    wildcard_constraints:
        run=one_of(run.id for run in experiment.trained),
    priority: 2
    conda:
        "../envs/training.yaml"
    threads: lambda w: 4 if sizes.is_large(runs[w.run]) else 1
    resources:
        gpu=0,
        mem_mb=growing(lambda w: 4000 + 100 * sizes.parameters(runs[w.run]) / 1e6),
        runtime=growing(lambda w: 30 + 90 * sizes.gpu_hours(runs[w.run])),
    params:
        code=code("train_model"),
        architecture=lambda w: settings.architectures[experiment.network(runs[w.run].model).architecture].as_json(),
        recipe=lambda w: experiment.recipe(runs[w.run]).as_json(),
        seed=lambda w: runs[w.run].seed,
        snapshots=lambda w: experiment.snapshots(runs[w.run]),
        rate_rank=lambda w: int(runs[w.run].second_rate),
        checkpoints=lambda w: f"{ROOT}/checkpoints/{w.run}",
    shell:
        "rearing step train_model --log {log:q} --tokens {input.tokens:q} --architecture {params.architecture:q} "
        "--recipe {params.recipe:q} --seed {params.seed:q} --snapshots {params.snapshots:q} "
        "--rates {input.rates:q} --rate-rank {params.rate_rank:q} --gpus {resources.gpu:q} "
        "--checkpoints {params.checkpoints:q} --out {output.model:q} --curve {output.curve:q}"


rule rank_learning_rates:
    """Order the rates that were tried by their held-out loss."""
    input:
        models=lambda w: [paths.weights(trial) for trial in experiment.trials(w.model)],
    output:
        rates=f"{ROOT}/learning_rates/{{model}}.json",
    log:
        f"{ROOT}/logs/rank_learning_rates/{{model}}.log",
    benchmark:
        f"{ROOT}/benchmarks/rank_learning_rates/{{model}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        code=code("rank_learning_rates"),
    shell:
        "rearing step rank_learning_rates --log {log:q} --models {input.models:q} --out {output.rates:q}"


rule fit_ngram:
    """Fit a modified Kneser-Ney model."""
    input:
        tokens=lambda w: f"{ROOT}/tokens/{experiment.data(runs[w.run])}",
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
        runtime=growing(lambda w: 10 + 0.3 * sizes.millions(experiment.data(runs[w.run]))),
    params:
        code=code("fit_ngram"),
        order=lambda w: settings.models[runs[w.run].model].order,
    shell:
        "rearing step fit_ngram --log {log:q} --tokens {input.tokens:q} --order {params.order:q} "
        "--out {output.model:q}"
