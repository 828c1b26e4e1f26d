"""The hierarchy study's tables."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from rearing.io.stored import read_measurement
from rearing.stats.estimates import ALPHA, Estimate, mean_test, wald
from rearing.stats.mixed import fit_mixed
from rearing.stats.shares import above_chance
from rearing.study.data import Measurements, Results
from rearing.study.effects import Effects, Subject
from rearing.study.settings import ANALYSES

from .contrasts import (
    DOUBLE,
    PAIRS,
    SINGLE,
    SIZES,
    matched_contrast,
    matched_verb_means,
    regression,
    size_slope,
    within_verbs,
)

CONDITIONS = (*SINGLE, *DOUBLE)
# The poster names no layer. Any whose probe comes this close to the best on the dev set could have been chosen.
NEARLY_BEST_UUAS = 0.01
Tests = Iterator[tuple[str, str, Estimate]]


def analyse(data: Measurements) -> Results:
    settings, member = data.study.probe, data.setup.members[0]
    assert settings
    encoder, first_seed = Subject("encoder", member.label), settings.seeds[0]
    probes = pd.concat(map(read_measurement, data.files("probes").values()), ignore_index=True)
    folder = data.files("stimuli")[data.setup.name]
    distances, trees = (read_measurement(folder / f"{name}.parquet") for name in ("distances", "trees"))
    layer = int(probes.loc[probes["kind"] == "position", "layer"].iloc[0])  # the one chosen on the dev set

    main = distances[(distances["kind"] == "tree") & (distances["layer"] == layer)]
    sweep = dict(iter(distances[(distances["kind"] == "tree") & (distances["seed"] == first_seed)].groupby("layer")))
    nulls = {
        "layer 0": sweep[0],
        "untrained encoder": distances[distances["kind"] == "untrained"],
        "position probe": distances[distances["kind"] == "position"],
    }
    effects = Effects(data.claims)
    tested = probes[
        (probes["split"] == "test") & (probes["layer"] == layer) & (probes["seed"] == first_seed)
    ].set_index("kind")
    tree, untrained = tested.loc["tree"], tested.loc["untrained"]
    for analysis in ANALYSES:
        # An older measurement lacks the paired error, and the baseline's is then taken to be as large as the probe's.
        error = tree.get("lead_error", math.sqrt(2) * tree["uuas_error"])
        effects.add(
            analysis, "own", encoder, "uuas over linear", "UUAS", wald(tree["uuas"] - tree["linear_uuas"], error)
        )
    over_untrained = wald(tree["uuas"] - untrained["uuas"], math.hypot(tree["uuas_error"], untrained["uuas_error"]))
    effects.add("robust", "own", encoder, "uuas over untrained", "UUAS", over_untrained, deciding=False)
    for test, measure, result in published_tests(sweep[layer]):
        effects.add("published", "own", encoder, test, measure, result)
    for test, measure, result in robust_tests(main, nulls):
        effects.add("robust", "own", encoder, test, measure, result)
    for larger, smaller in PAIRS[1:3]:
        test, result = f"{larger} over {smaller}, within verbs", within_verbs(main, larger, smaller)
        effects.add("robust", "own", encoder, test, "distance", result, deciding=False)
    for kind, choice, tests in under_each_choice(probes, distances, nulls):
        for test, measure, result in tests:
            effects.add(kind, "own", encoder, test, measure, result, choice=choice)

    layers = [
        (probe, rows["layer"].iloc[0], f"{larger} over {smaller}", *matched_contrast(rows, [larger], [smaller]))
        for probe, rows in [*(("tree", rows) for rows in sweep.values()), *nulls.items()]
        for larger, smaller in PAIRS
    ]
    verbs = matched_verb_means(main, CONDITIONS)
    conditions = []
    for condition, rows in main.groupby("condition", sort=False):
        matched = mean_test(verbs.loc[condition].to_numpy().T) if len(verbs) else Estimate()
        linked = rows.loc[rows["linked"], "distance"].mean()
        conditions.append(
            (condition, rows["item"].nunique(), rows["linked"].mean(), linked, rows["distance"].mean(), *matched[:3])
        )
    tables = {
        "probes": probes.assign(chosen=probes["layer"] == layer),
        "conditions": pd.DataFrame(
            conditions,
            columns=["condition", "sentences", "link_rate", "linked_distance", "distance", "estimate", "low", "high"],
        ),
        "verbs": verbs.mean(axis=1).rename("distance").reset_index(),
        "layers": pd.DataFrame(layers, columns=["probe", "layer", "test", *Estimate._fields]),
        "effects": effects.table(),
        "choices": effects.choices(),
        "trees": trees[(trees["kind"] == "tree") & (trees["layer"] == layer) & (trees["seed"] == first_seed)].drop(
            columns=["kind", "seed"]
        ),
    }
    name = member.run.model
    numbers = {
        **{f"{name}.{metric}": tree[metric] for metric in ("uuas", "spearman")},
        **{f"linear.{metric}": tree[f"linear_{metric}"] for metric in ("uuas", "spearman")},
        f"{name}.layer": layer,
        f"{name}.link_rate": main["linked"].mean(),
        "untrained.uuas": untrained["uuas"],
        "sentences": main["item"].nunique(),
    }
    named = {key: table.assign(model=member.label) for key, table in tables.items()}
    return Results(named, numbers, {member.label: f"probes trained on {settings.treebank.label}"})


def under_each_choice(
    probes: pd.DataFrame, distances: pd.DataFrame, nulls: Mapping[str, pd.DataFrame]
) -> Iterator[tuple[str, str, Tests]]:
    """Analysis, choice and tests, for each probe of a layer that is nearly the best, with the filter and without."""
    dev = probes.query("split == 'dev' and kind == 'tree'").groupby("layer")["uuas"].mean()
    reasonable = distances["layer"].isin(dev.index[dev >= dev.max() - NEARLY_BEST_UUAS])
    for (layer, seed), rows in distances[reasonable & (distances["kind"] == "tree")].groupby(["layer", "seed"]):
        probe = f"layer {layer}, seed {seed}"
        yield "published", f"{probe}, all", regressions(rows.assign(linked=True))
        yield "robust", f"{probe}, all", robust_tests(rows, nulls)
        yield "published", f"{probe}, linked", published_tests(rows)
        yield "robust", f"{probe}, linked", distance_tests(rows[rows["linked"]], nulls)


def regressions(rows: pd.DataFrame) -> Tests:
    """Sentences are the unit, and only the linked ones have a distance."""
    for larger, smaller in PAIRS:
        if smaller == "bare":
            yield f"{larger} over {smaller}", "distance", regression(rows, CONDITIONS, larger, smaller)
    for larger, smaller in PAIRS[:2]:
        yield f"{larger} over {smaller}, single", "distance", regression(rows, SINGLE, larger, smaller)
    found = rows[rows["linked"]].assign(size=rows["condition"].map(SIZES))
    yield "size slope", "distance a phrase", fit_mixed("distance ~ size + linear_distance", found)["size"]


def published_tests(rows: pd.DataFrame) -> Tests:
    yield from regressions(rows)
    linked = rows["linked"].astype(float)
    yield "link rate below half", "link rate", above_chance(linked.to_numpy(), 0.5).scaled(-1)
    single, double = (linked[rows["condition"].isin(group)] for group in (SINGLE, DOUBLE))
    yield (
        "link rate single over double",
        "link rate",
        wald(single.mean() - double.mean(), math.hypot(single.sem(), double.sem())),
    )


def distance_tests(rows: pd.DataFrame, nulls: Mapping[str, pd.DataFrame]) -> Tests:
    """Matrix verbs are the unit. An order that a null model shows too is no evidence of hierarchy."""
    for larger, smaller in PAIRS:
        test = partial(matched_contrast, first=[larger], second=[smaller])
        yield f"{larger} over {smaller}", "distance", _unless_a_null_shows_it(test, rows, nulls)
    yield "size slope", "distance a phrase", _unless_a_null_shows_it(size_slope, rows, nulls)
    for name, null in nulls.items():
        beyond = rows.assign(distance=rows["distance"] - rows["item"].map(null.set_index("item")["distance"]))
        yield f"size slope beyond {name}", "distance a phrase", size_slope(beyond)


def _unless_a_null_shows_it(
    test: Callable[[pd.DataFrame], Estimate], rows: pd.DataFrame, nulls: Mapping[str, pd.DataFrame]
) -> Estimate:
    result = test(rows)
    for name, null_rows in nulls.items() if result.sign > 0 else ():
        if (null := test(null_rows)).sign > 0 and null.p < ALPHA:
            return result.flagged(f"a null model ({name}) shows it too")
    return result


def robust_tests(rows: pd.DataFrame, nulls: Mapping[str, pd.DataFrame]) -> Tests:
    yield from distance_tests(rows, nulls)
    rates = rows.astype({"linked": float}).pivot_table(index="seed", columns="matrix_verb", values="linked")
    yield "link rate below half", "link rate", mean_test(0.5 - np.asarray(rates))
    yield "link rate single over double", "link rate", matched_contrast(rows, SINGLE, DOUBLE, "linked")
