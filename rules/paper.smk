# Takes each study's results. Gives the ledger of claims, the numbers and the paper.


rule write_config:
    """Record the config as it was resolved."""
    output:
        config=f"{ROOT}/config.json",
    log:
        f"{ROOT}/logs/write_config.log",
    benchmark:
        f"{ROOT}/benchmarks/write_config.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        config=lambda w: experiment.resolved(),
    shell:
        "printf '%s\\n' {params.config:q} >{output.config:q} 2>{log:q}"


rule collect_claims:
    """Gather the studies' claims and numbers."""
    input:
        analyses=expand(f"{ROOT}/analyses/{{study}}", study=briefs),
    output:
        claims=f"{ROOT}/claims.csv",
        numbers=f"{ROOT}/numbers.json",
    log:
        f"{ROOT}/logs/collect_claims.log",
    benchmark:
        f"{ROOT}/benchmarks/collect_claims.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("collect_claims"),
    shell:
        "rearing step collect_claims --log {log:q} --analyses {input.analyses:q} --claims {output.claims:q} "
        "--numbers {output.numbers:q}"


rule write_paper:
    """Fill the paper's text from the claims and numbers, and typeset it."""
    input:
        config=rules.write_config.output.config,
        claims=rules.collect_claims.output.claims,
        numbers=rules.collect_claims.output.numbers,
        analyses=rules.collect_claims.input.analyses,
        figures=paths.figures(*briefs),
        text=paths.outside(Path("resources/paper"), Path("resources/captions")),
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
    params:
        code=code("write_paper"),
    shell:
        "rearing step write_paper --log {log:q} --config {input.config:q} --pdf {output.pdf:q} "
        "--html {output.html:q}"


rule paper:
    input:
        rules.write_paper.output,
