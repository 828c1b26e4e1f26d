# Takes URLs and hub ids. Gives receipts of verified files.


rule retrieve_sources:
    """Fetch one collection of resources/sources.tsv."""
    input:
        job(
            lambda w: Job(
                "retrieve_sources",
                f"sources/{w.collection}.json",
                params=dict(collection=w.collection, pins=inputs.content([f"{w.collection}/*"])),
            )
        ),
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
    shell:
        STEP


rule retrieve_model:
    """Fetch a pretrained model at its pinned revision."""
    input:
        job(
            lambda w: Job(
                "retrieve_model",
                f"sources/models/{w.name}.json",
                params=dict(
                    name=w.name,
                    model=experiment.pretrained(w.name).but(label=""),
                    content=inputs.model_content(experiment.pretrained(w.name)),
                    weights=any(w.name in study.models_by_role.values() for study in settings.studies.values())
                    or w.name in runs,
                ),
            )
        ),
    output:
        receipt=f"{ROOT}/sources/models/{{name}}.json",
    log:
        f"{ROOT}/logs/retrieve_model/{{name}}.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_model/{{name}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule retrieve_dataset:
    """Fetch the texts that a corpus takes from `datasets`."""
    input:
        job(
            lambda w: Job(
                "retrieve_dataset", f"sources/datasets/{w.corpus}.json", params=inputs.corpus_params(w.corpus)
            )
        ),
    output:
        receipt=f"{ROOT}/sources/datasets/{{corpus}}.json",
    log:
        f"{ROOT}/logs/retrieve_dataset/{{corpus}}.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_dataset/{{corpus}}.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule retrieve_parser:
    """Fetch spaCy's pipeline."""
    input:
        job(lambda w: Job("retrieve_parser", "sources/spacy/parser.json", params=dict(name=settings.parser))),
    output:
        receipt=f"{ROOT}/sources/spacy/parser.json",
    log:
        f"{ROOT}/logs/retrieve_parser.log",
    benchmark:
        f"{ROOT}/benchmarks/retrieve_parser.tsv"
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule mirror:
    """Download all that this scale needs, for compute nodes with no internet."""
    input:
        job(lambda w: Job("fill_mirror", "mirror", inputs=dict(receipts=inputs.receipts()))),
    log:
        f"{ROOT}/logs/mirror.log",
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule plan:
    """Say what a run will download, train and cost, without doing it."""
    input:
        job(lambda w: plan_job()),
    log:
        f"{ROOT}/logs/plan.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP
