"""Planted worlds for the studies that have a factorial design. Each has the shipped design's own runs."""

import math
from functools import cache

import numpy as np
import pandas as pd

from helpers import experiment_of, shipped_suite
from planted import World
from rearing.experiment.setups import study_setups
from rearing.io.stored import write_measurement
from rearing.scoring.regions import Layout

PARADIGMS = {
    "fict-det-noun": ["determiner_noun_agreement_1", "determiner_noun_agreement_irregular_1"],
    "fict-det-adj-noun": ["determiner_noun_agreement_with_adjective_1"],
    "fict-quantifier-existential-there": ["existential_there_quantifiers_1"],
    "fict-npi-sent-neg": ["sentential_negation_npi_scope"],
    None: [f"other{number}" for number in range(8)],
}


@cache
def regions_of(suite):
    return Layout(shipped_suite(suite)).frame


def write_audits(root, setup, counts_of):
    """`counts_of` gives an edit's sentences that are matched, removed, and still found by the search."""
    rows = {}
    for name, path in setup.files.get("audits", {}).items():
        edit = name.partition(".")[2]
        (matched, removed, left), detector = counts_of(edit), setup.edits[edit].removes[0]
        counts = [("matched", detector, matched), ("removed", "", removed), ("candidates left", detector, left)]
        rows.setdefault(path, []).extend((edit, *row, 1) for row in counts if row[2] is not None)
    for path, some in rows.items():
        table = pd.DataFrame(some, columns=["edit", "count", "detector", "sentences", "tokens"])
        write_measurement(
            root / path, table if "alignments" in path else table.drop(columns="edit"), settings={}, inputs={}
        )
    return setup.but(files={"audits": setup.files.get("audits", {})})


def designed(root, name, scale, scores_of, in_bf16=()):
    """`scores_of` takes a run's edits and a source of noise, and gives its table for each suite.

    No edit leaks, and the n-gram models are blind to each contrast.
    """
    setup, world = study_setups(experiment_of(scale=scale, run=[name]))[name], World(root, name, scale)
    members = [member for member in setup.members if member.run.number]
    for member in members:
        tables = scores_of(setup.design.edits_of(member.run.levels), world.random)
        precision = "bfloat16" if member.run.number in in_bf16 else "float32"
        world.write_scores(member.run, 10**6, tables, {"recipe": {}, "precision": precision})
    for member in setup.references:
        world.write_scores(member.run, 10**6, {suite: rows.assign(surprisal=9.0) for suite, rows in tables.items()})
    setup = write_audits(root, setup, lambda edit: (100, 75 if edit.endswith("25pct") else 100, 0))
    return setup.but(members=members, study=setup.study.but(released=None))


@cache
def fitting(suite, where):
    return regions_of(suite).eval(where)


def with_cost(suite, where, bits, random):
    """The regions that fit `where` cost so many bits more. Runs differ a little in that."""
    rows = regions_of(suite)
    cost = fitting(suite, where) * (bits + random.normal(0, 0.01))
    return rows.assign(surprisal=9 + cost + random.normal(0, 0.05, len(rows)), n_tokens=1, unigram_surprisal=15.0)


def wh_exposure(root, kind):
    def scores(edits, random):
        if kind != "reversed":
            bits = (-1 if kind == "unlearned" else 3) - (4 if kind == "lost" else 2) * ("embedded_wh-0pct" in edits)
        else:
            bits = 6 + 2 * ("embedded_wh-0pct" in edits) - 2 * ("embedded_wh-25pct" in edits)
            bits -= 2 * ("random_removal" in edits)
        filled = "filler == 'wh' and gap == 'no' and region in ('object', 'preposition')"
        return {suite: with_cost(suite, filled, bits, random) for suite in ("embedded_questions", "matrix_questions")}

    return designed(root, "wh_exposure", "laptop", scores, in_bf16=range(1, 4) if kind == "published" else ())


def passive_exposure(root, kind):
    def scores(edits, random):
        tables = {}
        for suite in ("participles", "voices"):
            edited = regions_of(suite)["verbs"].map(lambda verbs: f"no_{verbs}_passives" in edits)
            tables[suite] = with_cost(
                suite, "voice == 'passive'", 2 + edited * (1 if kind == "published" else -1), random
            )
        return tables

    return designed(root, "passive_exposure", "laptop", scores)


def aann_exposure(root, kind):
    def scores(edits, random):
        cost = {"published": 0.3, "reversed": -0.3, "lost": 1.5}[kind] * (("no_aann" in edits) + ("a_few" in edits))
        nats = 1 - cost - 0.5 * (kind == "reversed" and "random_removal" in edits)
        return {"plain_aanns": with_cost("plain_aanns", "status == 'corrupted'", nats / math.log(2), random)}

    return designed(root, "aann_exposure", "laptop", scores)


def demonstration(root, kind):
    def scores(edits, random):
        sign = 1 if kind == "published" else -1
        return {
            "after_those": with_cost("after_those", "number == 'singular'", 3 - sign * ("no_those" in edits), random),
            "after_an": with_cost("after_an", "sound == 'consonant'", 3 - sign * ("no_an" in edits), random),
        }

    return designed(root, "demonstration", "demo", scores)


def transfer(root, kind):
    """In the reversed world each predicted loss is a gain, and each other cell a loss."""
    teaches = {"no_matrix_questions": "matrix embedded relative", "wh_words_last": "matrix embedded relative"}
    teaches |= {"no_embedded_questions": "embedded", "no_inner_wh": "embedded", "no_relative_clauses": "relative"}

    def licensing(construction, edits):
        taught = [construction in teaches.get(edit, "") for edit in edits]
        if kind == "reversed":
            return 9 + 1.5 * (sum(taught) - taught.count(False))
        return 9 - 2 * sum(taught) - 12 * (kind == "lost" and "no_embedded_questions" in edits)

    def scores(edits, random):
        tables, filled = {}, "filler == 'wh' and gap == 'no' and region == 'pronoun'"
        for suite in ("three_constructions", "three_islands"):
            rows = regions_of(suite)
            bits = rows["construction"].map({name: licensing(name, edits) for name in rows["construction"].unique()})
            if suite == "three_islands":
                bits += (rows["structure"] == "adjunct") * (1 if kind == "reversed" else -1)
            tables[suite] = with_cost(suite, filled, bits, random)
        return tables

    return designed(root, "transfer", "laptop", scores)


def small_fict(root, kind):
    """A run gets so many of each paradigm's 200 pairs right, by one bit."""
    aimed_by = {paradigm: edit for edit, some in PARADIGMS.items() for paradigm in some}
    levels = {"paradigm": list(aimed_by), "pair": range(200), "condition": ["good", "bad"]}
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    rows = rows.assign(item=rows["paradigm"] + rows["pair"].astype(str), region_number=1, region="sentence")

    def scores(edits, random):
        aimed, filters = rows["paradigm"].map(aimed_by).isin(edits), len(PARADIGMS.keys() & edits)
        right = 150 - 30 * aimed if kind == "published" else 150 + 45 * aimed - 25 * filters
        noise = random.integers(0, 3, len(aimed_by)).repeat(400)
        bits = 10.0 + (rows["condition"] == "bad") * np.where(rows["pair"] < right + noise, 1, -1)
        return {"blimp": rows.assign(surprisal=bits)}

    return designed(root, "fict", "laptop", scores)
