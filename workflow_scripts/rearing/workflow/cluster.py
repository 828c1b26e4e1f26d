"""Requests that fit a Slurm cluster, and mends for Snakemake's Slurm plugins."""

import math
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from rearing.workflow.jobs import scratch_file

GROWTH, MOST_GROWTHS = 1.5, 3
Request = float | Callable[[Any], float]  # or a function of the wildcards
# Version 2.8 of Snakemake's Slurm plugin waits for ever on these states. A job that Slurm requeues shows as pending.
ENDED = r"s/\|(PREEMPTED|NODE_FAIL)$/|FAILED/; s/\|CANCELLED by [0-9]+$/|CANCELLED/"
COMMANDS = ("sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun", "sshare")
WRAPPER = f"""#!/usr/bin/env bash
set -o pipefail
PATH=${{PATH//"${{0%/*}}:"/}}
[[ -z $REARING_SLURM_CONF ]] || export SLURM_CONF=$REARING_SLURM_CONF
case ${{0##*/}} in
  squeue | sacct) "${{0##*/}}" "$@" | sed -E '{ENDED}' ;;
  *) exec "${{0##*/}}" "$@" ;;
esac
"""
USUAL_RETRIES = 3


def growing(estimate: Request, limit: float = math.inf) -> Callable[..., int]:
    """A request for memory or time that is half as large again on each retry."""
    return lambda wildcards, attempt: math.ceil(
        min((estimate(wildcards) if callable(estimate) else estimate) * GROWTH ** min(attempt - 1, MOST_GROWTHS), limit)
    )


def gpus_given(wildcards: Any, resources: Any) -> int:
    """A profile may ask for a GPU as `gpu`, or as `gres`."""
    return int(bool(resources.get("gpu")) or "gpu" in str(resources.get("gres", "")))


def time_limits(listing: str) -> dict[str, float]:
    """Minutes by partition, from lines such as `gpu* 1-12:00:00`. The default partition is also under ""."""
    limits = {}
    for name, limit in (line.split() for line in listing.splitlines() if ":" in line):
        days, _, clock = limit.rpartition("-")
        *_, hours, minutes, _ = [0, *map(int, clock.split(":"))]
        for key in (name.rstrip("*"), *[""] * name.endswith("*")):
            limits[key] = float(1440 * int(days or 0) + 60 * hours + minutes)
    return limits


def _given(resources: Mapping, name: str) -> Any:
    if name not in resources.keys():  # noqa: SIM118 (Snakemake's mapping gives a default for any key)
        return None
    return getattr(resources[name], "raw", resources[name])


class Cluster:
    def __init__(self, by_rule: Mapping[str, Mapping], defaults: Mapping | None, max_minutes: int | None) -> None:
        """The profile's `set-resources` and `default-resources`."""
        self.by_rule, self.defaults, self.max_minutes = by_rule, defaults or {}, max_minutes

    def _partitions(self, rule: str) -> list[str]:
        for resources in (self.by_rule.get(rule, {}), self.defaults):
            if given := _given(resources, "slurm_partition"):
                return str(given).strip("'\"").split(",")
        return [""]

    def gpus(self, totals: Mapping) -> int:
        """Count the GPUs that can train at once: a workstation's `resources`, or else one. With none asked for, 0."""
        if not any(_given(self.by_rule.get("train_model", {}), name) for name in ("gpu", "gres")):
            return 0
        return int(_given(totals, "gpu") or 1)

    @cached_property
    def _limits(self) -> dict[str, float]:
        with suppress(OSError, subprocess.SubprocessError):
            listing = subprocess.run(
                ["sinfo", "-h", "-o", "%P %l"], capture_output=True, text=True, timeout=30, check=True
            )
            return time_limits(listing.stdout)
        return {}

    def limit(self, rule: str) -> float:
        allowed = max(self._limits.get(partition, math.inf) for partition in self._partitions(rule))
        return min(allowed, self.max_minutes or math.inf)

    def minutes(self, rule: str, estimate: Request) -> Callable[..., int]:
        return lambda wildcards, attempt: growing(estimate, self.limit(rule))(wildcards, attempt)

    def retries(self, rule: str, minutes: float) -> int | None:
        """A training that is longer than the limit takes several jobs, each from the last one's checkpoint.

        None leaves it to the profile, whose own number Snakemake does not tell a Snakefile.
        """
        further_jobs = int(minutes // self.limit(rule))
        return USUAL_RETRIES + further_jobs if further_jobs else None


def wrap_slurm_commands() -> None:
    """Put WRAPPER before Slurm's commands, for this process and its children.

    It filters the states of ended jobs, and restores SLURM_CONF. The plugins delete that before a job's `srun`, and
    before all commands if Snakemake itself runs in an allocation. A node's own value goes before the login node's.
    """
    if conf := os.environ.get("SLURM_CONF"):
        os.environ["REARING_SLURM_CONF"] = conf
    wrappers = [scratch_file(name, WRAPPER).absolute() for name in COMMANDS if shutil.which(name)]
    for wrapper in wrappers:
        wrapper.chmod(0o755)
    if wrappers:
        os.environ["PATH"] = os.pathsep.join([str(wrappers[0].parent), os.environ["PATH"]])
