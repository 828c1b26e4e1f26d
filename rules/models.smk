# Takes corpora. Gives tokenizers and token streams, and checks the GPU that will train on them.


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
    """Turn a corpus into one stream of token ids. Each edit is a patch on these."""
    input:
        job(
            lambda w: Job(
                "tokenize_corpus",
                f"tokens/{w.corpus}.{w.tokenizer}",
                inputs=dict(
                    corpus=f"{ROOT}/corpora/{w.corpus}", tokenizer=f"{ROOT}/tokenizers/{w.corpus}.{w.tokenizer}"
                ),
            )
        ),
    output:
        tokens=directory(f"{ROOT}/tokens/{{corpus}}.{{tokenizer}}"),
    log:
        f"{ROOT}/logs/tokenize_corpus/{{corpus}}.{{tokenizer}}.log",
    benchmark:
        f"{ROOT}/benchmarks/tokenize_corpus/{{corpus}}.{{tokenizer}}.tsv"
    priority: 1
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 10 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("tokenize_corpus", lambda w: 10 + 0.3 * sizes.millions(w.corpus)),
    shell:
        STEP
