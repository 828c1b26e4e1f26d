"""The claims that cannot be decided, as far as the settings and a pilot show before the edited runs are trained."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.setups import study_setups
from rearing.io.stored import CARD
from rearing.progress import log
from rearing.study.contrasts import can_measure, selected_rows, suites_of, values_by_level
from rearing.study.data import Measurements
from rearing.study.referee.review import Review
from rearing.study.referee.stored import forewarnings
from rearing.study.setup import Setup

ONE_SEED = "It compares two trainings of {}, which has one seed. Give the model `seeds: [1, 2, 3]`."


def _with_one_seed(data: Measurements) -> Iterator[tuple[int, str]]:
    setup = data.setup
    for number, check in data.claims.checks if data.claims and not setup.design else ():
        for sides in (role.split(" vs ") for role in check.roles if " vs " in role):
            networks = [side.partition(".")[0] for side in sides if side in setup.texts]
            if networks[1:] and (lone := next((one for one in networks if setup.seeds_of(one) == 1), None)):
                yield number, ONE_SEED.format(lone)


def _unedited_at_hand(setup: Setup, root: Path) -> Setup:
    """Keep the pilot, or an arm's unedited model, as far as it is scored."""
    is_own_arm = {role for role, text in setup.texts.items() if text.edit}
    plain = (one for one in setup.members if not (one.run.number or one.run.edit or one.role in is_own_arm))
    return setup.but(members=[one for one in plain if (root / one.run.scores / CARD).exists()])


def _from_the_pilot(data: Measurements) -> dict[int, str]:
    try:
        for (name, contrast), model in product(data.study.contrasts.items(), data.models):
            if model.corpus and all(map(model.has, suites_of(contrast, model))):
                rows = selected_rows(name, contrast, model)
                if not can_measure(contrast, rows):
                    raise RearingError(f"The contrast {name} needs SLOR, which they lack.")
                values_by_level(name, contrast, model, rows)
    except RearingError as error:
        log.warning("The stored scores do not fit the study %s. Run its pilot again. %s", data.setup.name, error)
        return {}
    return forewarnings(Review(data).checks())


def undecidable_claims(experiment: Experiment) -> Iterator[dict[str, Any]]:
    root = Path(experiment.root, "measurements")
    for name, setup in study_setups(experiment).items():
        if "checks" in setup.review_tables:
            causes = dict(_with_one_seed(Measurements(root, setup)))
            for number, cause in _from_the_pilot(Measurements(root, _unedited_at_hand(setup, root))).items():
                causes[number] = f"{causes.get(number, '')} {cause}".strip()
            yield from ({"study": name, "claim": number, "cause": causes[number]} for number in sorted(causes))
