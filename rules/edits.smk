# Takes a corpus, its stored parse and its token counts. Gives a corpus with as many tokens, and an audit.


rule edit_corpus:
    """Remove or rewrite a construction, refill, and check the result."""
    input:
        corpus=f"{ROOT}/corpora/{{corpus}}",
        parse=lambda w: paths.parse(w.corpus),
        tokens=f"{ROOT}/tokens/{{corpus}}.{{tokenizer}}",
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
        mem_mb=growing(lambda w: 3000 + 30 * sizes.millions(w.corpus)),
        runtime=growing(lambda w: 10 + 0.6 * sizes.millions(w.corpus)),
    params:
        code=code("edit_corpus"),
        edit=lambda w: settings.edits[w.edit].as_json(),
        detectors=lambda w: as_json(
            experiment.detectors([d for a in settings.edits[w.edit].actions for d in a.detectors])
        ),
        pipeline=settings.parser,
    shell:
        "rearing step edit_corpus --log {log:q} --name {wildcards.edit:q} --edit {params.edit:q} "
        "--detectors {params.detectors:q} --pipeline {params.pipeline:q} --corpus {input.corpus:q} "
        "--parse {input.parse:q} --tokens {input.tokens:q} --out {output.sentences:q} --counts {output.counts:q} "
        "--audit {output.audit:q}"
