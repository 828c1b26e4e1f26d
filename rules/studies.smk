# Takes measurements. Gives each study's tables and figures, and a target with the study's name.

for study, brief in briefs.items():

    rule:
        """Fit the study's models, run its tests and judge its claims."""
        name:
            f"analyse_{study}"
        input:
            measurements=paths.measurements(study),
            declared=paths.declared(study),
        output:
            analysis=directory(f"{ROOT}/analyses/{study}"),
            tables=paths.tables(study),
        log:
            f"{ROOT}/logs/analyse_study/{study}.log",
        benchmark:
            f"{ROOT}/benchmarks/analyse_study/{study}.tsv"
        conda:
            "../envs/analysis.yaml"
        resources:
            mem_mb=growing(4000 + 100 * len(brief.members)),
            runtime=growing(15 + len(brief.members)),
        params:
            code=code("analyse_study", f"studies.{brief.kind}.analysis"),
            brief=lambda w, brief=brief: brief.as_json(),
        shell:
            "rearing step analyse_study --log {log:q} --brief {params.brief:q} --out {output.analysis:q}"

    rule:
        """Draw the study's figures from its tables."""
        name:
            f"plot_{study}"
        input:
            analysis=f"{ROOT}/analyses/{study}",
        output:
            pdf=paths.figures(study, suffixes=["pdf"]),
            png=[
                report(
                    f"{ROOT}/figures/{study}_{figure}.png",
                    caption=f"../resources/captions/{brief.kind}_{figure}.rst",
                    category=study,
                    labels={"figure": figure},
                )
                for figure in brief.outputs.figures
            ],
        log:
            f"{ROOT}/logs/plot_study/{study}.log",
        benchmark:
            f"{ROOT}/benchmarks/plot_study/{study}.tsv"
        localrule: True
        conda:
            "../envs/analysis.yaml"
        params:
            code=code("plot_study", f"studies.{brief.kind}.figures"),
            kind=brief.kind,
        shell:
            "rearing step plot_study --log {log:q} --kind {params.kind:q} --analysis {input.analysis:q}"

    rule:
        name:
            study
        input:
            paths.tables(study),
            paths.figures(study),


rule measurements:
    input:
        [paths.measurements(study) for study in briefs],


rule tables:
    input:
        paths.tables(*briefs),
        f"{ROOT}/claims.csv",


rule figures:
    input:
        paths.figures(*briefs),
