# Takes text. Gives sentences with a held-out split, samples of them, their parses and their counts.


rule write_stand_in:
    """For a rehearsal, write a small file in the layout of a real corpus."""
    input:
        job(
            lambda w: Job(
                "write_stand_in",
                f"stand_ins/{w.source}",
                params=started.stand_ins[f"{ROOT}/stand_ins/{w.source}"]._asdict()
                | dict(content=inputs.content([resource("stand_ins.yaml")])),
            )
        ),
    output:
        text=f"{ROOT}/stand_ins/{{source}}",
    log:
        f"{ROOT}/logs/write_stand_in/{{source}}.log",
    benchmark:
        f"{ROOT}/benchmarks/write_stand_in/{{source}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule build_corpus:
    """Clean the text, split it into sentences, and hold out whole documents."""
    input:
        job(
            lambda w: Job(
                "build_corpus",
                f"corpora/{w.corpus}",
                inputs=dict(texts=inputs.texts(w.corpus)),
                params=inputs.corpus_params(w.corpus),
                after=inputs.fetched(settings.corpora[w.corpus].origins),
            )
        ),
    output:
        sentences=directory(f"{ROOT}/corpora/{{corpus}}"),
        counts=f"{ROOT}/measurements/corpora/{{corpus}}.parquet",
    log:
        f"{ROOT}/logs/build_corpus/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/build_corpus/{{corpus}}.tsv"
    wildcard_constraints:
        corpus=one_of(name for name, corpus in settings.corpora.items() if corpus.texts),
    priority: 3
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 20 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("build_corpus", lambda w: 10 + 0.5 * sizes.millions(w.corpus)),
    shell:
        STEP


rule sample_corpus:
    """Draw a seeded sample of a given word count."""
    input:
        job(
            lambda w: Job(
                "sample_corpus",
                f"corpora/{w.corpus}",
                inputs=dict(
                    parent=f"{ROOT}/corpora/{settings.corpora[w.corpus].sample_of}",
                    parse=inputs.parse(w.corpus) if settings.corpora[w.corpus].keep else [],
                ),
                params=inputs.corpus_params(w.corpus)
                | dict(detectors=experiment.detectors([settings.corpora[w.corpus].keep])),
            )
        ),
    output:
        sentences=directory(f"{ROOT}/corpora/{{corpus}}"),
        counts=f"{ROOT}/measurements/corpora/{{corpus}}.parquet",
    log:
        f"{ROOT}/logs/sample_corpus/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/sample_corpus/{{corpus}}.tsv"
    wildcard_constraints:
        corpus=one_of(name for name, corpus in settings.corpora.items() if corpus.sample_of),
    priority: 3
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 3000 + 20 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("sample_corpus", lambda w: 20 + 0.5 * sizes.millions(w.corpus)),
    shell:
        STEP


rule parse_corpus:
    """Tag, lemmatise and parse one shard, once for all later counts and edits."""
    input:
        job(lambda w: inputs.parse_job(w.corpus, int(w.shard), inputs.shards(w.corpus))),
    output:
        shard=f"{ROOT}/parses/{{corpus}}/{{shard}}.parquet",
    log:
        f"{ROOT}/logs/parse_corpus/{{corpus}}.{{shard}}.log",
    benchmark:
        f"{ROOT}/benchmarks/parse_corpus/{{corpus}}.{{shard}}.tsv"
    priority: 3
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(sizes.parser_mb),
        runtime=cluster.minutes("parse_corpus", lambda w: 10 + 2 * sizes.parse_minutes(w.corpus)),
    shell:
        STEP


rule parse_heldout:
    """Parse the held-out text, for the edits that change it too."""
    input:
        job(
            lambda w: Job(
                "parse_heldout",
                f"heldout_parses/{w.corpus}.parquet",
                inputs=dict(corpus=f"{ROOT}/corpora/{w.corpus}"),
                params=dict(pipeline=settings.parser, version=inputs.parser_version),
                after=[f"{ROOT}/patterns.json"],
            )
        ),
    output:
        parse=f"{ROOT}/heldout_parses/{{corpus}}.parquet",
    log:
        f"{ROOT}/logs/parse_heldout/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/parse_heldout/{{corpus}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(sizes.parser_mb),
        runtime=cluster.minutes("parse_heldout", lambda w: 10 + 10 * sizes.parse_minutes(w.corpus)),
    shell:
        STEP


rule count_voices:
    """Count each verb's actives and passives."""
    input:
        job(
            lambda w: Job(
                "count_voices",
                f"measurements/voices/{w.corpus}.parquet",
                inputs=dict(corpus=f"{ROOT}/corpora/{w.corpus}", parse=inputs.parse(w.corpus)),
            )
        ),
    output:
        counts=f"{ROOT}/measurements/voices/{{corpus}}.parquet",
    log:
        f"{ROOT}/logs/count_voices/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/count_voices/{{corpus}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: 2000 + 10 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("count_voices", lambda w: 10 + 0.3 * sizes.millions(w.corpus)),
    shell:
        STEP
