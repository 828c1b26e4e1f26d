"""Find the settings that would have no effect. The schemas let them through, so that stored runs still open."""

from collections.abc import Iterator, Mapping

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.ignored import claims, definitions, runs, studies
from rearing.experiment.ignored.finding import Ignored, prefix_of
from rearing.progress import log
from rearing.study.claims import load_claims
from rearing.study.folder import find_studies


def _find(experiment: Experiment, more_tests: Mapping[str, Mapping[str, list[str]]]) -> Iterator[Ignored]:
    folders = find_studies()
    for found in definitions.find(experiment.config):
        section, name = found.key.split(".")[:2]
        file = next((one.file for one in folders.values() if name in one.definitions.get(section, ())), "config.yaml")
        yield found.under(f"{file}: ")
    yield from runs.find(experiment, folders)
    for name, study in experiment.studies.items():
        folder = folders.get(name) if study.folder else None
        yield from (found.under(prefix_of(name, study)) for found in studies.find(experiment, study, folder))
        if path := study.file("claims.yaml"):
            of_claims = list(claims.find(stated := load_claims(path), study, more_tests[name]))
            if folder and len(folder.scales) < 2:  # A study of several scales may leave a claim to a larger one.
                of_claims += claims.find_untrained_arms(stated, experiment, study)
            yield from (found.under(f"{path}: ") for found in of_claims)


def refuse_ignored_settings(experiment: Experiment, more_tests: Mapping[str, Mapping[str, list[str]]]) -> None:
    """Refuse settings with no effect. `more_tests` has the tests that come of each contrast's levels or targets."""
    found = list(dict.fromkeys(_find(experiment, more_tests)))
    if refused := [one for one in found if not one.may_serve_elsewhere]:
        raise RearingError("\n".join(map(str, refused)))
    for one in found:
        log.warning("%s", one)
