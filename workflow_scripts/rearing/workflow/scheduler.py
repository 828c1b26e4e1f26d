"""Keep Snakemake's scheduler from competing with the jobs for a core."""

from typing import Any

DEFAULT_JOBS, DEFAULT_SECONDS = 100, 1


def rest_between_jobs(workflow: Any) -> None:
    """Drop the default limit on starting jobs, which a local run does not need. A limit that the user set stays.

    Under a limit, each job that ends leaves Snakemake 9.27 one more timer, which looks over all the waiting jobs each
    second. Without one, it looks when a job ends.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (DEFAULT_JOBS, DEFAULT_SECONDS):
        workflow.scheduler.job_rate_limiter = None
