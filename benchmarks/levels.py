"""Check that each robust test rejects 3 to 7% of 1,000 simulated nulls that have its design's sources of variance."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.probe.metrics import ratio_error
from rearing.scoring.regions import Layout
from rearing.stats.correlation import pearson_jackknife, spearman
from rearing.stats.estimates import (
    arm_test,
    bootstrap,
    clustered_test,
    group_test,
    mean_test,
    model_test,
    wald,
    welch_test,
)
from rearing.stats.shares import above_chance
from rearing.study.human import COVARIATES, regress
from rearing.study.licensing import GapConstruction
from rearing.suites.reader import read_suite
from studies.filler_gap.robust import robust_contrasts
from studies.hierarchy.analysis import robust_tests
from studies.hierarchy.questions import stimuli
from studies.islands.analysis import _robust_tests as island_tests
from studies.passives.analysis import human_drops
from studies.passives.drops import beyond_frequency
from studies.passives.ratings import class_difference

RUNS = 1000
PASSIVES = Path(__file__).parents[1] / "studies/passives/suites/passives.yaml"


@cache
def cells(seeds):
    factors = {"seed": range(seeds), "item": range(24), "level": ["control", "whether"]}
    factors |= {"filler": ["that", "wh"], "gap": ["no", "yes"]}
    return pd.MultiIndex.from_product(factors.values(), names=factors).to_frame(index=False)


def gap_tests(random, seeds, effect=0):
    """Items differ in level, in how surprising their gap is, and in their own licensing. So do seeds."""
    rows = cells(seeds)
    wh, gap, control = (
        rows[name].to_numpy() == level for name, level in (("filler", "wh"), ("gap", "yes"), ("level", "control"))
    )
    item, seed = rows["item"].to_numpy(), rows["seed"].to_numpy()
    licensing = effect + random.normal(0, 1, 24)[item] + (random.normal(0, 0.4, seeds)[seed] if seeds > 1 else 0)
    bits = 20 + random.normal(0, 3, 24)[item] + gap * random.normal(5, 4, 24)[item] + random.normal(0, 0.5, len(rows))
    bits = bits + wh * control * np.where(gap, -0.5, 0.5) * licensing
    cell = bits.reshape(seeds, 24, 2, 2, 2).transpose(3, 4, 2, 0, 1)  # filler, gap, level, seed, item
    halves = {"filled_gap": cell[1, 0] - cell[0, 0], "unlicensed_gap": cell[0, 1] - cell[1, 1]}
    halves["licensing"] = halves["filled_gap"] + halves["unlicensed_gap"]

    def by_level(contrast, measure):
        some = halves[contrast] * (np.nan if measure in ("first_word", "to_end") else 1)
        return {("wh_island", "control"): some[0], ("wh_island", "whether"): some[1]}

    design = GapConstruction("wh_island", rows, by_level)
    found = {test: mean_test(values) for test, _, values in robust_contrasts(design)}
    return found | {f"islands: {test}": result for test, _, result in island_tests(design)}


def arms_and_models(seed_spread):
    def tests(random):
        items, seeds = random.normal(0, 1, 200), random.normal(0, seed_spread, (3, 1))
        one, other = (
            items + random.normal(0, seed_spread, (3, 1)) + random.normal(0, 0.3, 200) + random.normal(0, 0.5, (3, 200))
            for _ in range(2)
        )
        # Of the authors' runs only the means are known, so that test holds for their items alone.
        means = mean_test(random.normal(0, seed_spread, 3) - random.normal(0, seed_spread, 3))
        return {"arms": arm_test(one + seeds, other + seeds), "models": model_test(one, other), "runs": means}

    return tests


def an_accuracy_against_chance(seeds):
    def tests(random):
        ease = random.normal(0, 1, 144) + random.normal(0, 0.15 * (seeds > 1), (seeds, 1))
        spread = (1.25 + 0.15**2 * (seeds > 1)) ** 0.5
        return {"chance": above_chance(ease + random.normal(0, 0.5, (seeds, 144)) > 0.8416 * spread, 0.2)}

    return tests


def verbs_against_peoples_real_drops(seeds):
    human = human_drops()
    people, extreme = human["drop"].to_numpy(), human["extreme"].to_numpy()

    def tests(random):
        def drops(signal=0):
            own = random.normal(0, 0.5, (seeds, 1)) + random.normal(0, 0.4, (seeds, 28))
            return signal + random.normal(0, 1, 28) + own

        def over_baseline(model, ngram, rated):
            return spearman(model, rated) - spearman(ngram, rated)

        model, alike = drops(), people / people.std()
        return {
            "pearson": pearson_jackknife(model, people),
            "without five": pearson_jackknife(model[:, ~extreme], people[~extreme]),
            "spearman": bootstrap(spearman, model, people[None]),
            "over a baseline": bootstrap(over_baseline, drops(alike), drops(alike).mean(0)[None], people[None]),
            "five against the rest": group_test(
                *({verb: model[:, verb] for verb in np.flatnonzero(side)} for side in (extreme, ~extreme))
            ),
        }

    return tests


def hierarchy():
    """Matrix verbs differ, and again in each frame. Distance grows with linear distance, and not in a straight line."""
    questions = pd.DataFrame([one.columns for one in stimuli(900) if hasattr(one, "pair")]).reset_index(names="item")
    verb, frame = (questions.groupby(keys).ngroup() for keys in ("matrix_verb", ["matrix_verb", "condition"]))

    def tests(random):
        def distances():
            own = random.normal(0, 0.2, 99)[verb] + random.normal(0, 0.1, 99)[frame]
            return 0.03 * questions["linear_distance"] ** 2 + own + random.normal(0, 0.3, len(questions))

        ease = random.normal(0, 0.3, 99)[verb] + random.normal(0, 1, len(questions))
        rows = questions.assign(seed=1, distance=distances(), linked=ease > 0)
        return {test: one for test, _, one in robust_tests(rows, {"null": rows.assign(distance=distances())})}

    return tests


def reading_times(random, slope=0.0):
    """24 participants read 16 items in a Latin square of four conditions. Surprisal goes with length, which slows."""
    person, item = np.divmod(np.arange(24 * 16), 16)
    cell = 4 * item + (person + item) % 4
    length = random.integers(2, 12, 64)
    surprisal = (0.5 * length + random.normal(0, 2, 64) + random.normal(5, 2, 16).repeat(4))[cell]
    slopes = slope + random.normal(0, 3, 24)[person] + random.normal(0, 3, 16)[item]
    levels = random.normal(0, 50, 24)[person] + random.normal(0, 25, 16)[item] + random.normal(0, 15, 64)[cell]
    value = 300 + levels + 6 * length[cell] + slopes * (surprisal - 8) + random.normal(0, 40, len(cell))
    trials = {"participant": person, "suite": "s", "item": item, "condition": cell % 4, "region": "verb"}
    known = dict.fromkeys(COVARIATES, 0.0) | {"length": length[cell], "surprisal": surprisal}
    return {"slope": regress(pd.DataFrame(trials | known | {"value": value}))["surprisal"]}


def two_verbs_and_the_line_of_frequency(seeds):
    ratio, extreme = (human_drops()[name].to_numpy() for name in ("log_ratio", "extreme"))

    def tests(random):
        def drops(units):
            own = random.normal(0, 0.5, (seeds, 1)) + random.normal(0, 0.4, (seeds, units))
            return random.normal(0, 1, units) + own

        items = dict(enumerate(drops(10).T))
        verbs = ({item: items[item] for item in some} for some in (range(5), range(5, 10)))
        return {"verbs": group_test(*verbs), "beyond": beyond_frequency(ratio + drops(28), ratio, extreme)}

    return tests


def a_probes_lead_over_a_chain():
    def tests(random):
        edges, ease = random.integers(1, 30, 300), random.beta(5, 5, 300)
        lead = random.binomial(edges, ease) - random.binomial(edges, ease)
        return {"lead": wald(lead.sum() / edges.sum(), ratio_error(lead, edges))}

    return tests


def peoples_ratings_of_two_classes():
    """20 participants rate one voice of each item. The three verbs of duration share their five frames."""
    items = Layout(read_suite(PASSIVES)).frame.query("verb_class in ('Duration', 'Agent-patient')")
    rows = items.merge(pd.DataFrame({"participant": range(20)}), how="cross")
    rows = rows[(rows["item"].astype(int) + rows["participant"]) % 2 == (rows["voice"] == "active")]
    spreads = {("participant",): 8, ("participant", "verb_class"): 5, ("verb",): 5, ("frame",): 4, ("item",): 4}
    units = {keys: rows.groupby(list(keys)).ngroup().to_numpy() for keys in spreads}
    active = (rows["voice"] == "active").to_numpy() - 0.5

    def tests(random):
        own = (random.normal(0, spread, (99, 2))[units[keys]] for keys, spread in spreads.items())
        score = 60 + sum(one[:, 0] + active * one[:, 1] for one in own) + random.normal(0, 15, len(rows))
        return {"classes": class_difference(rows.assign(score=score))}

    return tests


def losses_on_targets(seeds):
    """The sizes are those of Patil et al.'s 15 sets of targets. One unedited run is the baseline of every filter."""
    sizes = [1, 1, 4, 2, 2, 1, 2, 1, 4, 4, 2, 1, 2, 3, 1]

    def tests(random):
        def runs(size):
            return random.normal(0, 0.01, (seeds, 1)) + random.normal(0, 0.03, (seeds, size))

        baseline = np.split(runs(sum(sizes)), np.cumsum(sizes)[:-1], axis=1)
        own = (random.normal(0, 0.04) + random.normal(0, 0.04, size) + runs(size) for size in sizes)
        losses = [before - after for before, after in zip(baseline, own, strict=True)]
        return {"all filters": clustered_test(losses), "one": welch_test(runs(2).mean(1), runs(2).mean(1))}

    return tests


# Each makes its simulation when it is called, since some need a moment to set up.
NULLS = {
    **{f"licensing, seeds: {seeds}": lambda seeds=seeds: partial(gap_tests, seeds=seeds) for seeds in (1, 5)},
    **{f"arms and models, seeds spread by {sd}": partial(arms_and_models, sd) for sd in (0.03, 0.1, 0.3)},
    **{f"an accuracy, seeds: {seeds}": partial(an_accuracy_against_chance, seeds) for seeds in (1, 3)},
    **{f"people's drops, seeds: {seeds}": partial(verbs_against_peoples_real_drops, seeds) for seeds in (1, 5)},
    "hierarchy": hierarchy,
    "the human regression": lambda: reading_times,
    **{
        f"the line of frequency, seeds: {seeds}": partial(two_verbs_and_the_line_of_frequency, seeds)
        for seeds in (1, 5)
    },
    "a probe's lead": a_probes_lead_over_a_chain,
    "ratings of two classes": peoples_ratings_of_two_classes,
    **{f"losses on targets, seeds: {seeds}": partial(losses_on_targets, seeds) for seeds in (3, 5)},
}
# A real effect, how many times it is simulated, and the tests to which it does not apply.
EFFECTS = {
    "licensing, seeds: 1": (partial(gap_tests, seeds=1, effect=2), 50, ["wh_island licensing whether"]),
    "licensing, seeds: 5": (partial(gap_tests, seeds=5, effect=2), 50, ["wh_island licensing whether"]),
    "the human regression": (partial(reading_times, slope=8), 20, []),
}


def p_values(simulate, runs):
    """`simulate` takes a random generator, and gives each test's result by its name."""
    random = np.random.default_rng(0)
    return pd.DataFrame([{test: one.p for test, one in simulate(random).items()} for _ in range(runs)])


def keeps_its_level(name, runs=RUNS):
    rates = (p_values(NULLS[name](), runs) < 0.05).mean()
    print(f"False alarms, {name}: {rates.to_dict()}", flush=True)
    return rates.between(0.03, 0.07).all()


def has_power(name):
    simulate, runs, unaffected = EFFECTS[name]
    rates = (p_values(simulate, runs).drop(columns=unaffected) < 0.05).mean()
    print(f"Power, {name}: {rates.to_dict()}", flush=True)
    return (rates > 0.9).all()


def main(runs=RUNS):
    failed = [name for name in NULLS if not keeps_its_level(name, runs)]
    if failed := failed + [f"the power of {name}" for name in EFFECTS if not has_power(name)]:
        raise SystemExit(f"Outside their bounds: {'; '.join(failed)}.")
