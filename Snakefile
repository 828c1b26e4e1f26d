# sources -> corpora -> edited corpora -> models -> measurements -> tables -> claims, figures -> paper

from snakemake.utils import min_version

from rearing.workflow.paths import Paths, as_json, one_of, pins
from rearing.workflow.scheduler import rest_between_jobs
from rearing.workflow.sizes import Sizes, growing
from rearing.workflow.start import banner, start
from rearing.workflow.steps import code

min_version("9.20")


configfile: "config.yaml"


report: "resources/captions/workflow.rst"


experiment = start(config)
settings, briefs, ROOT = experiment.config, experiment.briefs, experiment.root
paths, sizes, real_sizes = Paths(experiment), Sizes(experiment), Sizes(experiment.real)


onstart:
    print(banner(experiment))
    rest_between_jobs(workflow)


wildcard_constraints:
    corpus=one_of(settings.corpora),
    tokenizer=one_of(settings.tokenizers),
    edit=one_of(settings.edits),
    run=one_of(experiment.runs),
    suite=one_of(experiment.suites),
    study=one_of(briefs),
    data="[^/]+",


include: "rules/sources.smk"
include: "rules/corpora.smk"
include: "rules/edits.smk"
include: "rules/models.smk"
include: "rules/scoring.smk"
include: "rules/probes.smk"
include: "rules/studies.smk"
include: "rules/paper.smk"
include: "rules/archive.smk"


rule all:
    default_target: True
    input:
        rules.paper.input,
        rules.tables.input,
        rules.figures.input,
