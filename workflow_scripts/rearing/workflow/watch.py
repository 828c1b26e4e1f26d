"""What Snakemake's log says of a run: how far it is, how long is left, and what failed."""

import re
from collections import Counter
from statistics import median

# Seconds that a job of the demo takes on one core. Once a rule's jobs have finished, their own times count.
USUAL_SECONDS = {
    "parse_corpus": 200,
    "score_large_model": 180,
    "embed_treebank": 90,
    "measure_stimuli": 60,
    "train_model": 35,
    "retrieve_model": 15,
    "retrieve_parser": 15,
    "score_model": 8,
    "fit_probe": 10,
    "plan_alignment": 10,
}
OTHER_SECONDS = 3
NOTICE = re.compile(r"Warning:|Note:|Reused from|Trained again|The design ")
CAUSE = re.compile(r"(\[[^]]+\] )?(Error: |This is a fault)|\w+(Error|Exception)\b")
OF_ANY_FAILURE = ("RuleException", "CalledProcessError", "WorkflowError:\nAt least one job")
LOCKED = "LockException:"  # Its message, on the next line, looks like a cause of its own.
LINES_OF_A_CAUSE = 12


class Watch:
    def __init__(self) -> None:
        self.planned: Counter[str] = Counter()
        self.taken: dict[str, list[float]] = {}  # by rule
        self.running: dict[str, tuple[str, float, int]] = {}  # by job: its rule, when it started, and its threads
        self.cores, self.logs, self.causes = 1, list[str](), list[list[str]]()
        self._part, self._rule, self._job = "", "", ""

    def read(self, line: str, now: float) -> None:
        if line.startswith("Job stats:") and not self.planned:
            self._part = "plan"
        elif self._part == "plan" and (found := re.fullmatch(r"(\w+) +(\d+)", line)):
            self._part = "plan" * (found[1] != "total")
            self.planned.update({found[1]: int(found[2])} if self._part else {})
        elif found := re.fullmatch(r"Provided (?:cores|remote nodes): (\d+).*", line):
            self.cores = int(found[1])
        elif found := re.fullmatch(r"(?:local)?rule (\w+):", line):
            self._part, self._rule = "job", found[1]
        elif self._part == "job" and (found := re.fullmatch(r"    jobid: (\d+)", line)):
            self._job, self.running[found[1]] = found[1], (self._rule, now, 1)
        elif self._part == "job" and (found := re.fullmatch(r"    threads: (\d+)", line)):
            self.running[self._job] = (self._rule, now, int(found[1]))
        elif (found := re.match(r"Finished jobid: (\d+)", line)) and found[1] in self.running:
            rule, start, threads = self.running.pop(found[1])
            self.taken.setdefault(rule, []).append((now - start) * threads)
        else:
            self._read_failure(line)

    def _read_failure(self, line: str) -> None:
        if line.startswith("Error in rule"):
            self._part = "failure"
        elif self._part == "failure" and (found := re.match(r"    log: (.*?)(, | \(check log)", line)):
            self.logs.append(found[1])
        elif CAUSE.match(line) and not (self._part == "cause" and self.causes[-1] == [LOCKED]):
            self._part = "cause"
            self.causes.append([line])
        elif (
            self._part == "cause" and line and not line.startswith(("[", "Command ", "Exiting", "Select ", "Finished"))
        ):
            self.causes[-1].append(line)
        elif self._part == "cause":
            self._part = ""

    @property
    def cause(self) -> list[str]:
        """The first that says more than that a job failed."""
        telling = (lines for lines in self.causes if not "\n".join(lines).startswith(OF_ANY_FAILURE))
        lines = next(telling, [])
        return lines if len(lines) <= LINES_OF_A_CAUSE else [lines[0], "…", *lines[2 - LINES_OF_A_CAUSE :]]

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
