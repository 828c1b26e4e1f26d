"""The claims that cannot be decided, as far as the settings and a pilot show before the edited runs are trained."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rearing.experiment.experiment import Experiment
from rearing.experiment.setups import study_setups
from rearing.io.stored import CARD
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


def undecidable_claims(experiment: Experiment) -> Iterator[dict[str, Any]]:
    root = Path(experiment.root, "measurements")
    for name, setup in study_setups(experiment).items():
        if "checks" in setup.review_tables:
            causes = dict(_with_one_seed(Measurements(root, setup)))
            for number, cause in forewarnings(
                Review(Measurements(root, _unedited_at_hand(setup, root))).checks()
            ).items():
                causes[number] = f"{causes.get(number, '')} {cause}".strip()
            yield from ({"study": name, "claim": number, "cause": causes[number]} for number in sorted(causes))
