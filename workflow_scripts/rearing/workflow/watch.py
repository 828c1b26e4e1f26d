"""Follow Snakemake's events: how far a run is, how long is left, and what failed."""

from collections import Counter
from statistics import median
from typing import Any

# Seconds that a job of the demo takes on one core. Once a rule's jobs have finished, their own times count.
USUAL_SECONDS = {
    "parse_corpus": 200,
    "score_large_model": 180,
    "embed_treebank": 90,
    "measure_stimuli": 60,
    "train_model": 70,
    "retrieve_model": 15,
    "retrieve_parser": 15,
    "score_model": 8,
    "fit_probe": 10,
    "plan_alignment": 10,
}
OTHER_SECONDS = 3
OF_ANY_FAILURE = ("RuleException", "CalledProcessError")  # These say only that a job's command failed.


class Watch:
    def __init__(self) -> None:
        self.planned: Counter[str] = Counter()
        self.taken: dict[str, list[float]] = {}  # by rule
        self.running: dict[int, tuple[str, float, int]] = {}  # by job: its rule, when it started, and its threads
        self.outputs: dict[str, list[str]] = {}  # of each rule's latest job
        self.exceptions: dict[str, str] = {}  # the first message of each type
        self.cores, self.failures, self.records = 1, list[dict[str, Any]](), list[str]()

    def read(self, event: dict[str, Any], now: float) -> None:
        match event["event"]:
            case "resources_info":
                self.cores = event["cores"] or event["nodes"] or self.cores
            case "run_info":
                self.planned = Counter({rule: count for rule, count in event["stats"].items() if rule != "total"})
            case "job_info":
                self.running[event["jobid"]] = (event["rule_name"], now, event["threads"])
                self.outputs[event["rule_name"]] = event["output"]
            case "job_finished" if event["job_id"] in self.running:
                rule, start, threads = self.running.pop(event["job_id"])
                self.taken.setdefault(rule, []).append((now - start) * threads)
            case "job_error":
                self.failures.append(event)
            # After a job has failed, the last WorkflowError says only that.
            case "error" if event["exception"] not in (*OF_ANY_FAILURE, *["WorkflowError"] * bool(self.failures)):
                self.exceptions.setdefault(event["exception"], event["msg"])
            case "needed":
                self.records.append(event["record"])

    @property
    def done(self) -> int:
        return sum(map(len, self.taken.values()))

    def seconds_left(self, now: float) -> float:
        work = 0.0
        for rule, count in self.planned.items():
            taken = self.taken.get(rule, [])
            each = median(taken or [USUAL_SECONDS.get(rule, OTHER_SECONDS)])
            spent = [(now - start) * threads for name, start, threads in self.running.values() if name == rule]
            # A job that outlasts its estimate is taken to be half done. Until one ends, the others are as long.
            each = each if taken else max([each, *(2 * one for one in spent if one > each)])
            work += each * (count - len(taken) - len(spent)) + sum(each - one if one < each else one for one in spent)
        return max(work, 0) / self.cores

    def line(self, now: float) -> str:
        minutes = round(self.seconds_left(now) / 60)
        left = (
            "under a minute"
            if not minutes
            else f"about {minutes} min"
            if minutes < 120
            else f"about {minutes / 60:.0f} h"
        )
        rules = ", ".join(dict.fromkeys(rule.replace("_", " ") for rule, *_ in self.running.values()))
        return f"{self.done} of {self.planned.total()} jobs, {left} left" + f": {rules}" * bool(rules)
