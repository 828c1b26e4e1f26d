# Takes each study's results. Gives the ledger of claims, the numbers and the paper.

analyses = [f"{ROOT}/analyses/{study}" for study in setups]
texts = [setup.study.file(name) for setup in setups.values() for name in ("section.md", "references.bib")]
contents = paper_contents(experiment, setups)
quoted = [file for suites in contents.suites.values() for path in suites.values() for file in inputs.of_suite(path)]
RUN = f"runs/{run_name(experiment.studies)}"


rule write_config:
    """Record the config as it was resolved."""
    input:
        job(lambda w: Job("write_config", "config.json", params=dict(config=experiment.stored()))),
    output:
        config=f"{ROOT}/config.json",
    log:
        f"{ROOT}/logs/write_config.log",
    benchmark:
        f"{ROOT}/benchmarks/write_config.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule collect_claims:
    """Gather the studies' claims and numbers."""
    input:
        job(lambda w: Job("collect_claims", "claims.csv", inputs=dict(analyses=analyses))),
    output:
        claims=f"{ROOT}/claims.csv",
        numbers=f"{ROOT}/numbers.json",
        macros=f"{ROOT}/numbers.tex",
    log:
        f"{ROOT}/logs/collect_claims.log",
    benchmark:
        f"{ROOT}/benchmarks/collect_claims.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule compare_with_published:
    """Set each claim's published value beside ours."""
    input:
        job(
            lambda w: Job(
                "compare_with_published",
                "tables/published.csv",
                inputs=dict(analyses=analyses),
                params=dict(
                    setups=setups, content=inputs.content(s.study.file("claims.yaml") for s in setups.values())
                ),
            )
        ),
    output:
        table=f"{ROOT}/tables/published.csv",
        figure=[f"{ROOT}/figures/published.{suffix}" for suffix in ("pdf", "png")],
    log:
        f"{ROOT}/logs/compare_with_published.log",
    benchmark:
        f"{ROOT}/benchmarks/compare_with_published.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule write_paper:
    """Fill the paper's text from the claims and numbers, and typeset it."""
    input:
        job(
            lambda w: Job(
                "write_paper",
                "paper.pdf",
                inputs=dict(
                    ledger=list(rules.collect_claims.output),
                    analyses=analyses,
                    comparison=list(rules.compare_with_published.output),
                    figures=inputs.figures(*setups.values()) + inputs.cross_tables(*experiment.studies_by_design),
                ),
                params=dict(
                    contents=contents,
                    content=inputs.content([resource("paper"), *texts, *quoted]),
                ),
            )
        ),
    output:
        pdf=f"{ROOT}/paper.pdf",
        html=f"{ROOT}/paper.html",
    log:
        f"{ROOT}/logs/write_paper.log",
    benchmark:
        f"{ROOT}/benchmarks/write_paper.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule keep_run:
    """Copy the paper and its tables to where a run of other studies will not replace them."""
    input:
        job(
            lambda w: Job(
                "keep_run",
                RUN,
                inputs=dict(
                    files=[
                        *rules.write_paper.output,
                        *rules.write_config.output,
                        *rules.collect_claims.output,
                        *rules.compare_with_published.output,
                        *inputs.tables(*setups.values()),
                        *inputs.figures(*setups.values()),
                        *inputs.cross_tables(*experiment.studies_by_design),
                    ]
                ),
            )
        ),
    output:
        folder=directory(f"{ROOT}/{RUN}"),
    log:
        f"{ROOT}/logs/keep_run.log",
    benchmark:
        f"{ROOT}/benchmarks/keep_run.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule paper:
    input:
        rules.write_paper.output,
        rules.write_config.output,
        rules.keep_run.output,
