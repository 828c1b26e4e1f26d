import pytest

from helpers import run

JOBS = 5
SNAKEFILE = f"""
from rearing.workflow.scheduler import rest_between_jobs

onstart:
    rest_between_jobs(workflow)

rule all:
    input: expand("{{n}}.txt", n=range({JOBS}))

rule wait:
    output: touch("{{n}}.txt")
    shell: "sleep 0.7"
"""


@pytest.mark.parametrize(("limit", "rests"), [([], True), (["--max-jobs-per-timespan", "50/1s"], False)])
def test_the_scheduler_wakes_once_a_job_unless_the_user_set_a_limit(tmp_path, limit, rests):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    printed = run(tmp_path, "snakemake", "--cores", "1", "--verbose", *limit)
    assert len(list(tmp_path.glob("*.txt"))) == JOBS
    assert (printed.count("Resources before job selection") == JOBS + 1) == rests
