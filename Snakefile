# sources -> corpora -> edited corpora -> models -> measurements -> tables -> claims, figures -> paper
#
# config.yaml has the scales, and each folder of studies/ is a study. The rules come with the installed package.

from rearing.layout import shipped


configfile: "config.yaml"


include: shipped() / "rules/workflow.smk"


rule all:
    default_target: True
    input:
        rules.paper.input,
        rules.tables.input,
        rules.figures.input,
