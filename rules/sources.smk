# Takes URLs and hub ids. Gives receipts of verified files, so that no later job depends on a file's date.


rule retrieve_sources:
    """Fetch one collection of resources/sources.tsv."""
    output:
        receipt=f"{ROOT}/sources/{{collection}}.json",
    log:
        f"{ROOT}/logs/retrieve_sources/{{collection}}.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_sources/{{collection}}.tsv"
    wildcard_constraints:
        collection="[^/]+",
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        pins=lambda w: pins(w.collection),
    shell:
        "rearing step retrieve_sources --log {log:q} --collection {wildcards.collection:q} " "--out {output.receipt:q}"


rule retrieve_model:
    """Fetch a pretrained model at its pinned revision."""
    input:
        files=lambda w: paths.outside(experiment.pretrained(w.name).folder),
    output:
        receipt=f"{ROOT}/sources/models/{{name}}.json",
    log:
        f"{ROOT}/logs/retrieve_model/{{name}}.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_model/{{name}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        model=lambda w: experiment.pretrained(w.name).as_json(),
        weights=lambda w: w.name in experiment.runs,
    shell:
        "rearing step retrieve_model --log {log:q} --name {wildcards.name:q} --model {params.model:q} "
        "--weights {params.weights:q} --out {output.receipt:q}"


rule retrieve_dataset:
    """Fetch the texts that a corpus takes from `datasets`."""
    output:
        receipt=f"{ROOT}/sources/datasets/{{corpus}}.json",
    log:
        f"{ROOT}/logs/retrieve_dataset/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_dataset/{{corpus}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        corpus=lambda w: settings.corpora[w.corpus].as_json("shards", "about_words"),
    shell:
        "rearing step retrieve_dataset --log {log:q} --corpus {params.corpus:q} --out {output.receipt:q}"


rule retrieve_parser:
    """Fetch spaCy's pipeline."""
    output:
        receipt=f"{ROOT}/sources/spacy/parser.json",
    log:
        f"{ROOT}/logs/retrieve_parser.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_parser.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        name=settings.parser,
    shell:
        "rearing step retrieve_parser --log {log:q} --name {params.name:q} --out {output.receipt:q}"


rule mirror:
    """Download all that this scale needs, for compute nodes with no internet."""
    input:
        receipts=paths.receipts(),
    log:
        f"{ROOT}/logs/mirror.log",
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        "rearing step fill_mirror --log {log:q} --receipts {input.receipts:q}"


rule plan:
    """Say what a run will download, train and cost, without doing it."""
    log:
        f"{ROOT}/logs/plan.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        config=lambda w: experiment.resolved(),
    shell:
        "rearing step show_plan --log {log:q} --config {params.config:q}"
