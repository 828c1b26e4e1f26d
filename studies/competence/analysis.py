"""The passive study's tests against people, put to the model that is reared here."""

from pathlib import Path

from rearing.io.python import load_python
from rearing.study.contrasts import ItemValues
from rearing.study.data import Measurements, Results
from rearing.study.effects import Effects

SUITE = "leong_passives"
TESTS = {"drops_track_people": "pearson", "drops_of_extreme_five": "extreme_five"}


def analyse(data: Measurements) -> Results:
    passives = load_python(Path(__file__).parents[1] / "passives" / "analysis.py")
    effects, people = Effects(data.claims), passives.human_drops()
    by_verb = data.study.contrasts["passive_drop"].but(by=["verb_class", "verb"])
    study = data.study.but(stimulus_contrasts={"passive_drop": by_verb})
    for model in (model for model in data.models if model.has(SUITE)):
        drops = passives.Drops(ItemValues(study, model, [SUITE], model.bos("robust")))
        found = passives.against_people("robust", drops, people, None)
        for test, theirs in TESTS.items():
            effects.add("robust", SUITE, model, test, "sum", found[theirs])
    return Results({"effects": effects.table()}, {})
