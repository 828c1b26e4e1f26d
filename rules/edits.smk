# Takes a corpus, its stored parse and its token counts. Gives a corpus with as many tokens, and an audit.


rule edit_corpus:
    """Remove or rewrite a construction, refill, and check the result."""
    input:
        job(
            lambda w: Job(
                "edit_corpus",
                f"edited/{w.corpus}.{w.tokenizer}.{w.edit}",
                inputs=dict(
                    corpus=f"{ROOT}/corpora/{w.corpus}",
                    parse=inputs.parse(w.corpus),
                    tokens=f"{ROOT}/tokens/{w.corpus}.{w.tokenizer}",
                ),
                params=dict(
                    name=w.edit,
                    edit=settings.edits[w.edit].but(label=""),
                    detectors=experiment.detectors(settings.edits[w.edit].detectors),
                    pipeline=settings.parser,
                ),
            )
        ),
    output:
        sentences=directory(f"{ROOT}/edited/{{corpus}}.{{tokenizer}}.{{edit}}"),
        counts=f"{ROOT}/measurements/edits/{{corpus}}.{{tokenizer}}.{{edit}}.parquet",
        audit=directory(f"{ROOT}/audits/{{corpus}}.{{tokenizer}}.{{edit}}"),
    log:
        f"{ROOT}/logs/edit_corpus/{{corpus}}.{{tokenizer}}.{{edit}}.log",
    benchmark:
        f"{ROOT}/benchmarks/edit_corpus/{{corpus}}.{{tokenizer}}.{{edit}}.tsv"
    priority: 1
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: sizes.parser_mb + 30 * sizes.millions(w.corpus)),
        runtime=cluster.minutes(
            "edit_corpus", lambda w: 10 + (2 if sizes.parses_by_transformer else 0.6) * sizes.millions(w.corpus)
        ),
    shell:
        STEP
