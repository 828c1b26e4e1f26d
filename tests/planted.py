"""Measurements with effects planted in them. Each function writes one world, and gives the setup that reads it."""

import math
from functools import cache

import numpy as np
import pandas as pd

from helpers import shipped_study, shipped_suite
from rearing.io.stored import write_card, write_measurement
from rearing.scoring.regions import Layout
from rearing.study.human import CELL, COVARIATES
from rearing.study.runs import Run
from rearing.study.settings import HumanData
from rearing.study.setup import Member, Setup
from rearing.suites.formula import MINIMAL_PAIR
from studies.hierarchy.questions import stimuli
from studies.passives.analysis import human_drops

ISLANDS = {
    "wh_island": ("whether",),
    "adjunct_island": ("back", "front"),
    "complex_np_island": ("that", "wh"),
    "subject_island": ("subject",),
}


@cache
def regions_of(suite, items):
    return Layout(shipped_suite(suite).narrowed(items)).frame


class World:
    def __init__(self, root, name, scale="demo"):
        self.root, self.name, self.study = root, name, shipped_study(name, scale)
        self.members, self.files, self.random = [], {}, np.random.default_rng(0)

    def write(self, path, table, **more):
        write_measurement(self.root / path, table, settings={}, inputs={}, **more)

    def add_file(self, purpose, name, table):
        self.write(f"{purpose}/{name}.parquet", table)
        self.files.setdefault(purpose, {})[name] = f"{purpose}/{name}.parquet"

    def write_scores(self, run, words, tables, card=()):
        write_card(self.root / run.scores, {"family": "x", "trained_with_bos": False, "words": words, **dict(card)})
        for suite, table in tables.items():
            predictions = dict.fromkeys(table.get("paradigm", []), (MINIMAL_PAIR,))
            self.write(f"{run.scores}/{suite}.parquet", table.assign(bos=False), predictions=predictions)

    def add_model(self, role, words, tables, *, corpus=None, card=(), **run):
        self.members.append(member := Member(role=role, label=role, run=Run(model=role, **run), corpus=corpus))
        self.write_scores(member.run, words, tables, card)

    def setup(self, **more):
        return Setup(name=self.name, scale="x", study=self.study, members=self.members, files=self.files, **more)


def gap_scores(world, suite, effects):
    """`effects` gives three costs: a filled gap's on its own words and after them, and an unlicensed gap's."""
    rows = regions_of(suite, 16)
    sentence = (rows["region_number"] == 1).cumsum()
    site, after = ((rows["role"] == role) & (rows["n_words"] > 0) for role in ("site", "postgap"))
    site, after = (some & (some.groupby(sentence).cumsum() == 1) for some in (site, after))
    filled, unlicensed = rows.eval("filler == 'wh' and gap == 'no'"), rows.eval("filler == 'that' and gap == 'yes'")
    costs = np.array(list(map(effects, rows["construction"], rows["level"])))
    planted = costs[:, 0] * (filled & site) + costs[:, 1] * (filled & after) + costs[:, 2] * (unlicensed & after)
    # Items differ, in the critical words and in the clause as a whole.
    local, whole = world.random.normal(0, 2, (2, 16))[:, pd.factorize(rows["item"])[0]]
    filler = rows["region_number"].where(rows["role"] == "filler").groupby(sentence).transform("max")
    units = rows["n_units"].where(rows["region_number"] > filler, 0).groupby(sentence).transform("sum")
    critical = (site | (after & (rows["gap"] == "yes"))).astype(float)
    rest = (whole * units - local) * ~sentence.duplicated(keep="last")
    bits = planted + local * critical + rest + world.random.normal(0, 0.03, len(rows))
    return rows.assign(surprisal=bits, first_word_surprisal=bits)


def competent(construction, level, *, islands=0.0):
    """`islands` is the share of licensing that is left inside them."""
    if level in ISLANDS.get(construction, ()) or (level == "gapped" and islands):
        return islands * np.full(3, 3.0)
    return np.array([-3.0, -3, 0]) if level == "gapped" else np.full(3, 12.0 if level == "long" else 3.0)


def as_chang_found(role, construction, level):
    in_an_island = level in ISLANDS.get(construction, ())
    if construction == "double_gap":
        return np.array([3.0, 3, 0]) * (level == "control")
    if (role == "smaller" and construction != "wh_island") or (role, construction) == ("babble", "pp"):
        return np.array([0.25, 0.25, 0]) * (level == "control" or in_an_island)
    if (role, construction) == ("concrete", "adjunct_island"):
        return np.array([3.0, 3, 0]) * (3 if in_an_island else 1)
    if in_an_island and role == "babble":  # Each half falls on its own words, and the clause as a whole does not.
        return np.array([0, 14.0, 0])
    if in_an_island and (role == "gpt2" or (role, construction) == ("larger", "wh_island")):
        return np.zeros(3)
    if in_an_island:  # These sentences are longer than their controls.
        return np.full(3, 4.5)
    if construction == "object":  # The global measure divides by length, so it takes more to keep that level.
        return np.full(3, {"control": 3.0, "short": 6.0, "medium": 9.0, "long": 12.0}[level])
    return np.full(3, 1.5 if role == "smaller" or (construction, level) == ("pp", "long") else 3.0)


def as_wilcox_found(role, construction, level, *, contrary=False):
    if role == "released_ngram":
        return np.full(3, 3.0 if contrary else -0.1)
    missed = [
        ("subject_island", "subject"),
        ("wh_island", "whether") if role == "gulordava" else ("complex_np_island", "that"),
    ]
    return competent(construction, level, islands=1.1 * (((construction, level) in missed) != contrary))


def gaps(root, name, kind, words, published):
    world = World(root, name)
    for role in words:
        effects = {
            "published": lambda *cell, role=role: published(role, *cell),
            "reversed": lambda *cell, role=role: -published(role, *cell),
            "contrary": lambda *cell, role=role: published(role, *cell, contrary=True),
            "competent": competent,
            "stronger in islands": lambda *cell: competent(*cell, islands=2),
        }[kind]
        world.add_model(
            role, words[role], {suite: gap_scores(world, suite, cache(effects)) for suite in world.study.suite_names}
        )
    return world.setup()


def filler_gap(root, kind):
    words = {"smaller": 10**7, "larger": 10**8, "concrete": 10**7, "babble": 10**8, "gpt2": None}
    return gaps(root, "filler_gap", kind, words, as_chang_found)


def islands(root, kind):
    return gaps(root, "islands", kind, {"gulordava": 9e7, "google": 8e8, "released_ngram": None}, as_wilcox_found)


def passives(root, kind):
    world, sign, human = World(root, "passives"), 1 if kind == "published" else -1, human_drops()
    rows, noise = regions_of("passives", 140).assign(n_tokens=5), world.random.normal
    drop = sign * rows["verb"].map(human["drop"]) * (rows["voice"] == "passive")
    pairs = pd.DataFrame(
        [(f"p{p}", f"{p}/{i}", condition, 1) for p in range(20) for i in range(50) for condition in ("good", "bad")],
        columns=["paradigm", "item", "condition", "region_number"],
    )
    blimp = pairs.assign(surprisal=sign * (pairs["condition"] == "bad") + noise(0, 1, len(pairs)))
    world.add_model(
        "trained", 10**8, {"passives": rows.assign(surprisal=drop / 10 + noise(0, 0.1, len(rows))), "blimp": blimp}
    )
    world.add_model("trigram", 10**8, {"passives": rows.assign(surprisal=noise(0, 1, len(rows)))})
    # Frequency follows the drop, but not as far as the extreme verbs go.
    actives = np.exp(human["drop"].clip(upper=15) / 5).round()
    world.add_file("voices", "c", pd.DataFrame({"lemma": human["lemma"], "active": actives, "passive": 10, "other": 0}))
    # The published difference is between classes. People's own verbs differ too much for three to show it.
    drop = drop.groupby([rows["verb_class"], rows["voice"]]).transform("mean")
    by_unit = {unit: noise(0, 4, len(rows))[pd.factorize(rows[unit])[0]] for unit in ("verb", "frame")}
    trials = []
    for person in range(10):
        values = (
            50
            - drop
            + noise(0, 5)
            + noise(0, 5) * (rows["voice"] == "active")
            + noise(0, 5, len(rows))
            + sum(by_unit.values())
        )
        trials.append(rows[["suite", "item", "condition"]].assign(participant=str(person), attention="", value=values))
    world.add_file("ratings", "people", pd.concat(trials))
    world.study = world.study.but(human=HumanData(source="planted"))
    return world.setup(suites={"passives": "passives", "blimp": "blimp"})


def competence(root, kind):
    world, as_found = World(root, "competence", "laptop"), kind == "published"

    def like_chang(construction, level):
        return np.zeros(3) if as_found else competent(construction, level)

    def like_wilcox(construction, level):
        return competent(construction, level, islands=2 * ((construction == "subject_island") == as_found))

    tables = {
        suite: gap_scores(world, suite, like_chang if suite.startswith("chang") else like_wilcox)
        for suite in world.study.suite_names
        if suite.startswith(("chang", "wilcox"))
    }
    rows = regions_of("leong_passives", 140)
    drop = (1 if as_found else -1) * rows["verb"].map(human_drops()["drop"]) * (rows["voice"] == "passive")
    tables["leong_passives"] = rows.assign(surprisal=drop / 10 + world.random.normal(0, 0.1, len(rows)))
    world.add_model("reared", 10**7, tables)
    world.study = world.study.but(competence=None)
    return world.setup()


def aann(root, kind):
    """An arm's advantage is that of the well-formed phrase over its foils, in nats."""
    world, rows = World(root, "aann"), regions_of("aann", 120).assign(n_tokens=1)
    related = ("no_aann_a_few", "no_aann_measure", "no_aann_measure_alone", "a_few", "measure")
    unrelated = ("no_aann_random", "random")
    arms = (None, "no_aann", "anan", "naan", *related, *unrelated, "high_all", "low_all")
    foils = np.where(rows["form"] == "target", 0, world.random.normal(0, 1, len(rows)))
    for role, seeds in (("trained", (1, 2, 3)), ("ngram", (None,))):
        for arm in arms:
            base = 1.5 if str(arm).startswith("no_aann") else 2.0
            if kind == "published":
                advantage = (
                    0.3
                    if arm in ("anan", "naan")
                    else base - 0.5 * (arm in (*related, "low_all") and role == "trained")
                )
            elif role == "trained":
                advantage = 2 if arm in ("anan", "naan") else -base + 0.5 * (arm in (*related, *unrelated, "low_all"))
            else:
                advantage = base - 0.5 * (arm in related)
            for seed in seeds:
                nats = foils + (rows["form"] == "target") * (advantage + world.random.normal(0, 0.02, len(rows)))
                table = rows.assign(surprisal=(9 - nats) / math.log(2), unigram_surprisal=15.0)
                card = {"recipe": {}} if seed else {}
                world.add_model(role, 10**8, {"aann": table}, corpus="c", card=card, edit=arm, seed=seed)
    return world.setup(edit_labels={arm: arm for arm in arms if arm})


def fict(root, kind):
    """Each filter has one target, of 40 pairs. An arm gets so many of them right, by one bit."""
    world, right = World(root, "fict"), {"published": (36, 30, 36), "reversed": (30, 39, 24), "lost": (36, 12, 36)}
    targets = {f"filter{number}": [f"paradigm{number}"] for number in range(5)}
    contrasts = {name: contrast.but(targets=targets) for name, contrast in world.study.contrasts.items()}
    world.study = world.study.but(contrasts=contrasts, released=None)
    levels = {"paradigm": [f"paradigm{number}" for number in range(6)], "pair": range(40), "condition": ["good", "bad"]}
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    rows = rows.assign(item=rows["paradigm"] + rows["pair"].astype(str), region_number=1, region="sentence")
    for role in ("transformer", "lstm"):
        for edit in (None, *targets):
            unedited, on_target, elsewhere = right[kind]
            if kind == "reversed" and role == "lstm":
                unedited += 4
            aimed = rows["paradigm"].isin(targets.get(edit, []))
            counts = np.where(aimed, on_target, elsewhere) if edit else unedited
            for seed in (1, 2, 3):
                noise = world.random.integers(0, 2, 6).repeat(80) * (world.random.random(6).repeat(80) < 0.2)
                bits = 10 + (rows["condition"] == "bad") * np.where(rows["pair"] < counts + noise, 1, -1)
                table, run = rows.assign(surprisal=bits.astype(float)), {"edit": edit, "seed": seed}
                world.add_model(role, 10**8, {"blimp": table}, corpus="c", card={"recipe": {}}, **run)
    return world.setup(edit_labels={edit: edit for edit in targets})


def hierarchy(root, kind):
    world, published = World(root, "hierarchy"), kind == "published"
    questions = pd.DataFrame([one.columns for one in stimuli(900) if hasattr(one, "pair")]).reset_index(names="item")
    size = questions["condition"].map({"bare": 0, "ecm": 1, "cp": 2, "double_ecm": 3, "double_cp": 4})
    link_rate = np.where(size < 3, *((0.4, 0.15) if published else (0.6, 0.9)))
    probes = [("tree", 0, 1), *(("tree", 7, seed) for seed in (1, 2, 3)), ("position", 7, 1), ("untrained", 7, 1)]
    distances = []
    for probe in probes:
        labels, real = dict(zip(("kind", "layer", "seed"), probe, strict=True)), probe[:2] == ("tree", 7)
        distance = (
            size * (0.5 if published else -0.5) * real
            - 0.2 * size * (not real and published)
            + 0.1 * questions["linear_distance"]
            + world.random.normal(3, 0.3, len(size))
        )
        distances.append(
            questions.assign(**labels, distance=distance, linked=world.random.random(len(size)) < link_rate)
        )
        uuas = (0.8 if published else 0.2) if real else 0.1 if probe[1] == 0 else 0.4
        metrics = {
            "uuas": uuas,
            "uuas_error": 0.01,
            "spearman": uuas,
            "linear_uuas": 0.4,
            "linear_spearman": 0.4,
        }
        splits = [labels | metrics | {"split": split} for split in ("dev", "test")]
        world.add_file("probes", "_".join(map(str, probe)), pd.DataFrame(splits))
    world.write("stimuli/distances.parquet", pd.concat(distances))
    world.write("stimuli/trees.parquet", pd.DataFrame(probes, columns=["kind", "layer", "seed"]))
    world.files["stimuli"] = {"hierarchy": "stimuli"}
    world.members.append(Member(role="encoder", label="encoder", run=Run(model="encoder")))
    return world.setup()


def reading_times(root, kind):
    """Ten stories of 40 words, in which a bit costs 3 ms, and 12 garden paths of each kind."""
    world, sign = World(root, "reading_times"), 1 if kind == "published" else -1
    noise = world.random.normal
    words = pd.DataFrame([(str(story), "story", str(n)) for story in range(10) for n in range(1, 41)], columns=CELL[1:])
    stories = words.assign(region_number=words["region"].astype(int), n_words=1, surprisal=noise(8, 3, len(words)))
    covariates = [name for name in COVARIATES if "surprisal" not in name and not name.startswith("is_")]
    times = words.assign(suite="natural_stories", participant="", attention="")
    times = times.assign(**{name: noise(9, 1, len(words)) for name in covariates})
    times["value"] = 300 + sign * 3 * stories["surprisal"] + noise(0, 5, len(words))
    world.add_file("ratings", "reading_times", times)
    levels = {"construction": ["MVRR", "NPS", "NPZ"], "number": range(12), "condition": ["unambiguous", "ambiguous"]}
    paths = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    paths = paths.assign(item=paths["construction"] + paths["number"].astype(str), region="critical", region_number=1)
    paths["surprisal"] = 9 + sign * 3 * (paths["condition"] == "ambiguous") + noise(0, 1, len(paths))
    world.add_model("gpt2", None, {"natural_stories": stories, "garden_paths": paths})
    return world.setup()
