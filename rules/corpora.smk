# Takes text. Gives sentences with a held-out split, samples of them, their parses and their counts.


rule write_stand_in:
    """For a rehearsal, write a small file in the layout of a real corpus."""
    output:
        text=f"{ROOT}/stand_ins/{{source}}",
    log:
        f"{ROOT}/logs/write_stand_in/{{source}}.log",
    benchmark:
        f"{ROOT}/benchmarks/write_stand_in/{{source}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        layout=lambda w, output: experiment.stand_ins[output.text].layout,
        words=lambda w, output: experiment.stand_ins[output.text].words,
    shell:
        "rearing step write_stand_in --log {log:q} --source {wildcards.source:q} --layout {params.layout:q} "
        "--words {params.words:q} --out {output.text:q}"


rule build_corpus:
    """Clean the text, split it into sentences, and hold out whole documents."""
    input:
        texts=lambda w: paths.texts(w.corpus),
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
        runtime=growing(lambda w: 10 + 0.5 * sizes.millions(w.corpus)),
    params:
        code=code("build_corpus"),
        corpus=lambda w: settings.corpora[w.corpus].as_json("shards", "about_words"),
    shell:
        "rearing step build_corpus --log {log:q} --name {wildcards.corpus:q} --corpus {params.corpus:q} "
        "--out {output.sentences:q} --counts {output.counts:q}"


rule sample_corpus:
    """Draw a seeded sample of a given word count."""
    input:
        parent=lambda w: f"{ROOT}/corpora/{settings.corpora[w.corpus].sample_of}",
        parse=lambda w: paths.parse(w.corpus) if settings.corpora[w.corpus].keep else [],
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
        runtime=growing(lambda w: 20 + 0.5 * sizes.millions(w.corpus)),
    params:
        code=code("sample_corpus"),
        corpus=lambda w: settings.corpora[w.corpus].as_json("shards", "about_words"),
        detectors=lambda w: as_json(experiment.detectors([settings.corpora[w.corpus].keep])),
    shell:
        "rearing step sample_corpus --log {log:q} --name {wildcards.corpus:q} --corpus {params.corpus:q} "
        "--detectors {params.detectors:q} --parent {input.parent:q} --parse {input.parse:q} "
        "--out {output.sentences:q} --counts {output.counts:q}"


rule parse_corpus:
    """Tag, lemmatise and parse one shard, once for all later counts and edits."""
    input:
        corpus=f"{ROOT}/corpora/{{corpus}}",
        parser=rules.retrieve_parser.output.receipt,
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
        mem_mb=growing(3000),
        runtime=growing(lambda w: 10 + 2 * sizes.parse_minutes(w.corpus)),
    params:
        code=code("parse_shard"),
        pipeline=settings.parser,
        shards=lambda w: settings.corpora[w.corpus].shards,
    shell:
        "rearing step parse_shard --log {log:q} --corpus {input.corpus:q} --pipeline {params.pipeline:q} "
        "--shard {wildcards.shard:q} --shards {params.shards:q} --out {output.shard:q}"


rule count_voices:
    """Count each verb's actives and passives."""
    input:
        corpus=f"{ROOT}/corpora/{{corpus}}",
        parse=lambda w: paths.parse(w.corpus),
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
        runtime=growing(lambda w: 10 + 0.3 * sizes.millions(w.corpus)),
    params:
        code=code("count_voices"),
    shell:
        "rearing step count_voices --log {log:q} --corpus {input.corpus:q} --parse {input.parse:q} "
        "--out {output.counts:q}"
