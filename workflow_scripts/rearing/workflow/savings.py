"""Why one scale costs less than another, under the same assumptions."""

from collections.abc import Iterator
from typing import Any

from rich.table import Table

from rearing.workflow.sizes import Sizes


def _totals(sizes: Sizes) -> tuple[int, float, float]:
    runs = sizes.experiment.trained
    return len(runs), sum(map(sizes.training_tokens, runs)), sum(map(sizes.assumed_gpu_hours, runs))


def savings(ours: Sizes, theirs: Sizes) -> dict[str, Any]:
    """Hours are runs, times tokens a run, times hours a token. Each is changed in turn, and the factors multiply.

    No measured speed counts here, since one scale's networks may have been timed and the other's not.
    """
    (runs, tokens, hours), (their_runs, their_tokens, their_hours) = _totals(ours), _totals(theirs)
    if not hours or not their_hours:
        return {}
    steps = {
        "trainings": (their_runs, runs),
        "tokens in a training": (their_tokens / their_runs, tokens / runs),
        "parameters that each token passes": tuple(
            sum(one.parameters(run, multiplied=True) * one.training_tokens(run) for run in one.experiment.trained)
            / all_
            for one, all_ in ((theirs, their_tokens), (ours, tokens))
        ),
    }
    items, left = [], their_hours
    for what, (before, after) in steps.items():
        saved, left = left * (1 - after / before), left * after / before
        items.append({"what": what, "before": before, "after": after, "factor": before / after, "gpu_hours": saved})
    scale = theirs.config.scale
    return {"scale": scale, "gpu_hours": their_hours, "share": hours / their_hours, "savings": items}


def describe_savings(plan: dict[str, Any]) -> Iterator[str | Table]:
    if reused := plan["networks_reused"]:
        yield f"{reused} of the networks are trained already. The rest take {plan['gpu_hours_left']:,.1f} GPU hours."
    if other := plan["compared_with"]:
        theirs = f"the {other['scale']} scale's {other['gpu_hours']:,.0f} GPU hours"
        yield f"At the assumed speed, this is {other['share']:.1%} of {theirs}."
        table = Table("saving", other["scale"], plan["scale"], "factor", "GPU hours saved", box=None)
        for item in other["savings"]:
            sizes = (f"{item[key]:,.0f}" for key in ("before", "after"))
            table.add_row(item["what"], *sizes, f"{item['factor']:.2f}", f"{item['gpu_hours']:,.1f}")
        yield table
