# Takes a finished run, and freezes it; or takes a frozen one, and checks or refreshes it.
#
# No rule names an archived file as its output, so a fresh clone's file dates can start no training.


rule archive:
    """Freeze this run in the folder that `archive` names, and write a bundle for deposit."""
    input:
        job(lambda w: archive_job()),
    log:
        f"{ROOT}/logs/archive.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: workflow.cores
    shell:
        STEP


rule review:
    """Recompute the paper from the archive, and compare each number."""
    input:
        job(
            lambda w: Job(
                "review_archive",
                "review",
                params=dict(archive=settings.archive, bundle=settings.bundle, out="results/review"),
            )
        ),
    log:
        "results/review/logs/review.log",
    localrule: True
    conda:
        "../envs/training.yaml" if settings.bundle else "../envs/analysis.yaml"
    threads: workflow.cores
    shell:
        STEP


rule rearchive:
    """After a deliberate change of analysis, refresh the archive's derived files."""
    input:
        job(lambda w: Job("refresh_archive", "rearchive", params=dict(archive=settings.archive))),
    log:
        "results/review/logs/rearchive.log",
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: workflow.cores
    shell:
        STEP
