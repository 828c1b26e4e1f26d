# Takes measurements. Gives each study's tables and figures, and a target with the study's name.


for study, setup in setups.items():

    rule:
        """Fit the study's models, run its tests and judge its claims."""
        name:
            f"analyse_{study}"
        input:
            job(lambda w, setup=setup: analysis_job(setup)),
        output:
            analysis=directory(f"{ROOT}/analyses/{study}"),
            tables=inputs.tables(setup),
        log:
            f"{ROOT}/logs/analyse_study/{study}.log",
        benchmark:
            f"{ROOT}/benchmarks/analyse_study/{study}.tsv"
        conda:
            "../envs/analysis.yaml"
        resources:
            mem_mb=growing(4000 + 100 * len(setup.members)),
            runtime=cluster.minutes(f"analyse_{study}", 15 + len(setup.members)),
        shell:
            STEP

    rule:
        """Draw the study's figures from its tables."""
        name:
            f"plot_{study}"
        input:
            job(lambda w, setup=setup: plot_job(setup)),
        output:
            pdf=inputs.figures(setup, suffixes=["pdf"]),
            png=[
                report(
                    f"{ROOT}/figures/{study}_{figure}.png",
                    caption=caption_file(caption),
                    category=study,
                    labels={"figure": figure},
                )
                for figure, caption in setup.figures.items()
            ],
        log:
            f"{ROOT}/logs/plot_study/{study}.log",
        benchmark:
            f"{ROOT}/benchmarks/plot_study/{study}.tsv"
        localrule: True
        conda:
            "../envs/analysis.yaml"
        shell:
            STEP

    rule:
        name:
            study
        input:
            inputs.tables(setup),
            inputs.figures(setup),
            inputs.overlaps(study),


rule cross_edits_and_measures:
    """Set each edit of a design against each measure of the studies that share it."""
    input:
        job(
            lambda w: Job(
                "cross_edits_and_measures",
                f"tables/design_{w.alignment}.csv",
                inputs=dict(
                    analyses=[f"{ROOT}/analyses/{name}" for name in experiment.studies_by_design[w.alignment]]
                ),
            )
        ),
    output:
        inputs.cross_tables("{alignment}"),
    log:
        f"{ROOT}/logs/cross_edits_and_measures/{{alignment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/cross_edits_and_measures/{{alignment}}.tsv"
    localrule: True
    conda:
        "../envs/analysis.yaml"
    shell:
        STEP


rule measurements:
    input:
        list(map(inputs.measurements, setups.values())),


rule tables:
    input:
        inputs.tables(*setups.values()),
        f"{ROOT}/claims.csv",
        f"{ROOT}/tables/published.csv",
        inputs.overlaps(*setups),
        expand(f"{ROOT}/tables/design_{{name}}.csv", name=experiment.studies_by_design),


rule figures:
    input:
        f"{ROOT}/figures/published.png",
        inputs.figures(*setups.values()),
        inputs.cross_tables(*experiment.studies_by_design),
