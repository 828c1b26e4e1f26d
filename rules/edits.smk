# Takes a corpus, its stored parse and its token counts. Gives patches that keep its number of tokens, edited stimuli, and audits.


rule check_patterns:
    """Refuse a bad pattern, function or file before anything is parsed."""
    input:
        job(lambda w: patterns_job()),
    output:
        receipt=f"{ROOT}/patterns.json",
    log:
        f"{ROOT}/logs/check_patterns.log",
    benchmark:
        f"{ROOT}/benchmarks/check_patterns.tsv"
    priority: 5
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule edit_corpus:
    """Apply an edit's actions, make the number of tokens up, and check the result."""
    input:
        job(
            lambda w: Job(
                "edit_corpus",
                f"patches/{w.corpus}.{w.tokenizer}.{w.edit}",
                inputs=dict(
                    corpus=f"{ROOT}/corpora/{w.corpus}",
                    parse=inputs.parse(w.corpus),
                    heldout_parse=inputs.heldout_parse(w.corpus, w.edit),
                    tokens=f"{ROOT}/tokens/{w.corpus}.{w.tokenizer}",
                ),
                params=dict(name=w.edit, **inputs.edit_params(w.edit)),
                after=[f"{ROOT}/patterns.json"],
            )
        ),
    output:
        patch=directory(f"{ROOT}/patches/{{corpus}}.{{tokenizer}}.{{edit}}"),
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
        mem_mb=growing(lambda w: sizes.parser_mb + 60 * sizes.millions(w.corpus)),
        runtime=cluster.minutes("edit_corpus", lambda w: sizes.edit_minutes(w.corpus, w.edit)),
    shell:
        STEP


rule plan_alignment:
    """Plan the edits of a design or of aligned arms, and set aside the reserve that they share."""
    input:
        job(lambda w: alignment_job(w.corpus, w.tokenizer, w.alignment)),
    output:
        patches=directory(f"{ROOT}/patches/aligned/{{corpus}}.{{tokenizer}}.{{alignment}}"),
        counts=f"{ROOT}/measurements/alignments/{{corpus}}.{{tokenizer}}.{{alignment}}.parquet",
        audit=directory(f"{ROOT}/audits/aligned/{{corpus}}.{{tokenizer}}.{{alignment}}"),
    log:
        f"{ROOT}/logs/plan_alignment/{{corpus}}.{{tokenizer}}.{{alignment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/plan_alignment/{{corpus}}.{{tokenizer}}.{{alignment}}.tsv"
    priority: 2
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(lambda w: sizes.parser_mb + 100 * sizes.millions(w.corpus)),
        runtime=cluster.minutes(
            "plan_alignment",
            lambda w: sum(sizes.edit_minutes(w.corpus, e) for f in experiment.alignments[w.alignment] for e in f),
        ),
    shell:
        STEP


rule edit_suites:
    """Change the stimuli as the corpus is changed, for the models that are trained on it."""
    input:
        job(
            lambda w: Job(
                "edit_suites",
                f"edited_suites/{w.edit}",
                inputs=dict(suites=inputs.built_suites),
                params=inputs.edit_params(w.edit) | dict(version=inputs.parser_version),
                after=[f"{ROOT}/patterns.json"],
            )
        ),
    output:
        suites=directory(f"{ROOT}/edited_suites/{{edit}}"),
    log:
        f"{ROOT}/logs/edit_suites/{{edit}}.log",
    benchmark:
        f"{ROOT}/benchmarks/edit_suites/{{edit}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(sizes.parser_mb),
        runtime=cluster.minutes("edit_suites", 240 if sizes.parses_by_transformer else 30),
    shell:
        STEP


rule audit_detectors:
    """Hold a study's detectors against a treebank."""
    input:
        job(lambda w: detectors_job(w.study)),
    output:
        counts=f"{ROOT}/measurements/detectors/{{study}}.parquet",
        audit=f"{ROOT}/audits/{{study}}.treebank.csv",
    log:
        f"{ROOT}/logs/audit_detectors/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/audit_detectors/{{study}}.tsv"
    priority: 2
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(sizes.parser_mb + 2000),
        runtime=cluster.minutes("audit_detectors", 240 if sizes.parses_by_transformer else 30),
    shell:
        STEP


rule illustrate_edits:
    """Apply a study's edits to a few of its own sentences, for its paper."""
    input:
        job(lambda w: illustration_job(w.study)),
    output:
        examples=f"{ROOT}/measurements/illustrations/{{study}}.parquet",
    log:
        f"{ROOT}/logs/illustrate_edits/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/illustrate_edits/{{study}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule count_overlap:
    """Count a study's test sentences in its training text, before and after each edit."""
    input:
        job(lambda w: overlap_job(w.study)),
    output:
        counts=f"{ROOT}/audits/{{study}}.test_sentences.csv",
    log:
        f"{ROOT}/logs/count_overlap/{{study}}.log",
    benchmark:
        f"{ROOT}/benchmarks/count_overlap/{{study}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=growing(4000),
        runtime=cluster.minutes(
            "count_overlap",
            lambda w: 10
            + 0.05
            * sum(
                sizes.millions(experiment.data(run)) for run in experiment.edited_texts(experiment.studies[w.study])
            ),
        ),
    shell:
        STEP
