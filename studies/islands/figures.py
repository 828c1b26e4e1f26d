from collections.abc import Iterator

from matplotlib.figure import Figure

from rearing.report.style import Tables, interval_panels, with_enough_seeds

UNIT = "Licensing (bits)"
MEASURES = {"first_word": "Word after the gap", "to_end": "Gap to end of clause", "local": "Gap-dependent region"}
ISLANDS = {
    "wh_island": "Wh-island",
    "adjunct_island": "Adjunct island",
    "complex_np_island": "Complex NP island",
    "subject_island": "Subject island",
}
OPENERS = {"that": "“that”", "whether": "“whether”", "wh": "“who”"}
NAMES = MEASURES | OPENERS | {"pp": "PP", "gapped": "subject gap", **{f"embed{n}": f"{n} deep" for n in (2, 3, 4)}}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    means, by = tables["means"].query("analysis == 'robust'"), ["stimuli", "measure"]
    local = with_enough_seeds(means.query("measure == 'local' and level != 'front'"))
    local = local[local["stimuli"].isin(local["stimuli"].head(1)) & local["construction"].isin(ISLANDS)]
    inside = {"back": "island", "subject": "island"}
    yield "main", interval_panels(local, "level", ["construction"], UNIT, ISLANDS | OPENERS | inside)
    positions = means.query("construction in ('subject', 'object', 'pp') and level == 'control'")
    yield "flexibility", interval_panels(positions, "construction", by, UNIT, NAMES)
    distances = means.query("construction == 'embedding' or (construction == 'object' and stimuli == 'own')")
    yield "intervening", interval_panels(distances, "level", by, UNIT, NAMES)
    for name in ("double_gap", *ISLANDS):
        yield name, interval_panels(means[means["construction"] == name], "level", by, UNIT, NAMES)
