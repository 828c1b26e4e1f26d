# Takes the config and the studies' folders. Gives what the rules share, and includes a file for each stage.

import os
from dataclasses import replace

from snakemake.utils import min_version

from rearing.experiment.setups import paper_contents, study_setups
from rearing.io.python import function_files
from rearing.layout import resource
from rearing.migrate import probe_place
from rearing.sources.settings import PretrainedModel
from rearing.workflow import packing
from rearing.workflow.cluster import Cluster, gpus_given, growing, wrap_slurm_commands
from rearing.workflow.inputs import Inputs, one_of
from rearing.workflow.jobs import Job, describe, scratch_file
from rearing.workflow.locks import hold_folder
from rearing.workflow.notices import log_to_user, note_job
from rearing.workflow.orders import Orders
from rearing.workflow.run_files import run_name
from rearing.workflow.schedule import batches, groups
from rearing.workflow.sizes import Sizes
from rearing.workflow.start import banner, compared_config, start
from rearing.workflow.unused import note_uses

min_version("9.20")


report: "../resources/captions/workflow.rst"


log_to_user()
wrap_slurm_commands()
is_main, profile = workflow.is_main_process, workflow.resource_settings
started = start(config, workflow.config_settings.overwrite_config, workflow.configfiles, is_main=is_main)
experiment = started.experiment
settings, runs, setups, ROOT = experiment.config, experiment.runs, study_setups(experiment), experiment.root
inputs, sizes, real_sizes = Inputs(experiment, started.stand_ins), Sizes(experiment), Sizes(started.real)
orders, decided = Orders(experiment, inputs), started.schedule
cluster = Cluster(profile.overwrite_resources, profile.default_resources, settings.compute.max_minutes)
cores, gpus = profile.nodes or profile.cores or 1, cluster.gpus(profile.resources)
jobs = batches(decided, sizes, cores, gpus, is_main=is_main)

DOCTOR = f"{ROOT}/doctor.json"
STEP = "rearing step {input.job:q} {output:q} --log {log:q} --workers {threads}"
STEP_ON_A_GPU = f"{STEP} --gpus {{params.gpus}}"


def job(make, *, on_a_gpu=False):
    """A rule's inputs, from a function of its wildcards that gives its `Job`."""

    def files(wildcards):
        one = make(wildcards)
        if is_main:
            note_job(inputs.records.path(one.output))
        waits = [*one.after, *[DOCTOR] * (on_a_gpu and "doctor" in profile.overwrite_resources)]
        # Not ancient(): Snakemake overlooks each stale job behind such an input, whenever that input is made again.
        after = [] if inputs.records.is_done(one) else waits
        named = {name: paths for name, paths in one.inputs.items() if paths}
        return {"job": str(describe(one, inputs.records, set_date=is_main)), **named, "after": after}

    return unpack(files)


onstart:
    hold_folder()
    if not {"review", "rearchive"}.intersection(workflow.dag_settings.targets):  # Their scale is the archive's.
        print(banner(started))
    if not {"plan", "write_pack", "merge_pack"}.intersection(workflow.dag_settings.targets):
        note_uses(orders)


wildcard_constraints:
    corpus=one_of(settings.corpora),
    tokenizer=one_of(settings.tokenizers),
    edit=one_of(settings.edits),
    run=one_of(runs),
    suite=one_of(experiment.suites.files),
    study=one_of(setups),
    alignment=one_of(experiment.alignments),


include: "jobs.smk"
include: "sources.smk"
include: "corpora.smk"
include: "edits.smk"
include: "models.smk"
include: "runs.smk"
include: "packs.smk"
include: "scoring.smk"
include: "probes.smk"
include: "studies.smk"
include: "paper.smk"
include: "archive.smk"
