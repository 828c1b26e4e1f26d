# Takes a finished run, and freezes it; or takes a frozen one, and checks or refreshes it.
#
# No rule names an archived file as its output, so a fresh clone's file dates can start no training.


rule archive:
    """Freeze this run in the folder that `archive` names, and write a bundle for deposit."""
    input:
        paper=rules.paper.input,
        tables=rules.tables.input,
        config=rules.write_config.output.config,
    log:
        f"{ROOT}/logs/archive.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: workflow.cores
    params:
        folder=lambda w, input: str(Path(input.config).parent),
        archive=str(settings.archive),
    shell:
        "rearing step write_archive --log {log:q} --run {params.folder:q} --archive {params.archive:q} "
        "--workers {threads}"


rule review:
    """Recompute the paper from the archive, and compare each number."""
    log:
        "results/review/logs/review.log",
    localrule: True
    conda:
        "../envs/training.yaml" if settings.bundle else "../envs/analysis.yaml"
    threads: workflow.cores
    params:
        archive=str(settings.archive),
        bundle=str(settings.bundle or ""),
        folder="results/review",
    shell:
        "rearing step review_archive --log {log:q} --archive {params.archive:q} --bundle {params.bundle:q} "
        "--out {params.folder:q} --workers {threads}"


rule rearchive:
    """After a deliberate change of analysis, refresh the archive's derived files."""
    log:
        "results/review/logs/rearchive.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: workflow.cores
    params:
        archive=str(settings.archive),
    shell:
        "rearing step refresh_archive --log {log:q} --archive {params.archive:q} --workers {threads}"
