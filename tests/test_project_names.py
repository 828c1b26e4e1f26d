"""A study's own names, corpus and files are the ones that count."""

from pathlib import Path

import pytest
import yaml

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.io.files import write_text
from rearing.io.model_files import model_checksum
from rearing.io.python import function_files
from rearing.settings import merged, read_yaml
from rearing.workflow.inputs import Inputs
from rearing.workflow.preview import _corpus_for, preview_config
from rearing.workflow.project import lay_out
from rearing.workflow.specs import Specs
from rearing.workflow.start import prepare
from small_project import items

NETWORK = {"corpus": "harbour", "tokenizer": "bpe_4k", "architecture": "lstm_2x128", "recipe": "fast"}
STUDY = {
    "corpora": {"harbour": {"texts": [{"path": "text.txt"}]}},
    "detectors": {"gull": {"tokens": [{"match": [{"LOWER": "gull"}]}]}},
    "edits": {"no_gull": {"actions": [{"remove": "gull"}]}, "coded": {"actions": [{"call": "code/edit.py:change"}]}},
    "models": {"sailor": NETWORK},
    "arms": ["coded"],
    "contrasts": {"order": {"suite": "cargo", "pair": ["good", "bad"]}},
}
FILES = {
    "text.txt": "A gull flew.",
    "suites/cargo.csv": items(),
    "code/edit.py": '"""Used by study.yaml."""\nfrom . import first, second\n\ndef change(sentence): ...\n',
    **dict.fromkeys(("code/first.py", "code/second.py", "lists/nouns.txt", "analysis_notes.tsv"), ""),
    **dict.fromkeys(("section.md", "references.bib", "README.md"), ""),
    "claims.yaml": "claims: {}\n",
}
FOLDER = Path("studies/port")


def write_study(**changes):
    write_text(FOLDER / "study.yaml", yaml.safe_dump(merged(STUDY, changes)))


def append(path, text="more = 1\n"):
    write_text(path, (path.read_text() if path.exists() else "") + text)


def started(**changes):
    return prepare(merged(read_yaml(Path("config.yaml")), {"run": ["port"], **changes})).experiment


def keys(**changes):
    experiment = started(**changes)
    found = Specs(experiment, Inputs(experiment))
    return {run.id: found.of(run).key for run in experiment.trained}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    for other in Path("studies").iterdir():  # Reading them is most of the time.
        other.rename(other.with_name(f"_{other.name}"))
    write_text(Path("config.yaml"), yaml.safe_dump(read_yaml(Path("config.yaml")) | {"designs": {}}))
    for name, text in FILES.items():
        write_text(FOLDER / name, text)
    write_study()


@pytest.mark.parametrize(
    ("section", "name", "entry"),
    [
        ("corpora", "children", {"texts": [{"path": "text.txt"}]}),
        ("detectors", "tern", STUDY["detectors"]["gull"]),
        ("edits", "no_tern", STUDY["edits"]["no_gull"]),
        ("tokenizers", "bpe_4k", {"vocabulary": 300}),
        ("architectures", "lstm_2x128", {"family": "lstm", "layers": 1, "width": 8, "context": 8}),
        ("recipes", "fast", {"optimizer": "adamw", "learning_rate": 1, "schedule": "hold", "batch": 1, "epochs": 1}),
        ("models", "gpt2", NETWORK),
    ],
)
def test_a_name_that_the_config_has_too_is_refused_with_both_files(section, name, entry):
    write_study(**{section: {name: entry}})
    tern = "detectors: {tern: {union: [passive]}}\nedits: {no_tern: {actions: [{remove: tern}]}}"
    write_text(Path("config.yaml"), yaml.safe_dump(read_yaml(Path("config.yaml")) | yaml.safe_load(tern)))
    for read in (started, lambda: preview_config([])):
        with pytest.raises(RearingError, match=f"config.yaml and studies/port/study.yaml define {section}.{name} "):
            read()


def test_a_suite_or_a_built_in_detector_is_not_shadowed_either():
    write_text(Path("other.csv"), items("pushed"))
    with pytest.raises(RearingError, match=r"config.yaml: suites.cargo is other.csv, and studies/port/study.yaml"):
        started(suites={"cargo": "other.csv"})
    assert started(studies={"port": {"suites": {"cargo": "other.csv"}}}).suites.files == {"cargo": Path("other.csv")}
    write_study(detectors={"passive": STUDY["detectors"]["gull"]})
    with pytest.raises(RearingError, match=r"study.yaml: detectors.passive is also built in"):
        started()


def test_the_same_entry_twice_or_a_deliberate_change_is_no_clash():
    write_study(tokenizers={"bpe_4k": {"vocabulary": 4096}})
    assert started(models={"sailor": {"seeds": [7]}}).config.models["sailor"].seeds == [7]
    config, other = read_yaml(Path("config.yaml")) | {"run": ["port"]}, {"actions": [{"remove": "passive"}]}
    replaced = config | {"edits": config["edits"] | {"no_gull": other | {"replace": True}}}
    changes = {"edits": {"no_gull": other}}
    for start in (prepare(replaced), prepare(merged(config, changes), changes)):
        assert start.experiment.config.edits["no_gull"].detectors == ["passive"]


def test_any_file_of_the_study_changes_its_functions_key_but_what_describes_the_study():
    before = keys()
    for name in ("claims.yaml", "section.md", "references.bib", "README.md", "code/__pycache__/edit.pyc"):
        append(FOLDER / name)
    write_study(label="Another label", edits={"coded": {"label": "mine"}})
    assert keys() == before
    changes = [lambda name=name: append(FOLDER / name) for name in ("code/second.py", "lists/nouns.txt", "new.json")]
    changes += [
        lambda: (FOLDER / "lists/nouns.txt").rename(FOLDER / "lists/nouns.old"),
        lambda: append(FOLDER / "code/first.py", "CLAIMS = open('studies/port/claims.yaml')\n"),
        lambda: append(FOLDER / "claims.yaml"),
    ]
    for change in changes:
        change()
        now = keys()
        assert [run for run in now if now[run] != before[run]] == ["sailor.coded.seed1"]
        before = now


def test_a_function_rests_on_what_it_imports_or_names_wherever_it_lies():
    read = ["a.py", "b.py", "lib/x.py", "lib/__init__.py", "deep.py", "plain.py", "words.txt", "data/de_verbs.txt"]
    read += ["tables/one.csv", "mine.yaml"]
    for name in (*read, "unused.py", "notes.txt", "run", "results/demo/claims.csv"):
        write_text(Path(name), "from ..deep import thing\n" * (name == "lib/x.py"))
    code = """
from pathlib import Path
from . import (a,
    b as c)
from .lib.x import thing
import plain
VERBS, TITLE = {"walk", "run"}, "results"
def change(sentence, language="de"):
    "As notes.txt says."
    return open("words.txt"), open(f"data/{language}_verbs.txt"), Path(__file__).parent / "tables", f"{a}{c}"
"""
    write_text(Path("mine.py"), code)
    assert set(function_files("mine.py:change")) == {Path(name) for name in ("mine.py", *read)} - {Path("deep.py")} | {
        Path("lib/../deep.py")
    }


def test_only_the_files_that_load_a_model_decide_what_starts_from_it():
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        write_text(Path("base", name), "{}")
    write_study(models={"sailor": {"replace": True, "corpus": "harbour", "recipe": "fast", "start_from": "base"}})

    def state():
        return keys(models={"base": {"folder": "base"}}), model_checksum(Path("base"), own_code=False)

    before = state()
    for name in ("README.md", "LICENSE", "notes.txt", "eval_results.json", "tokenizer.md", "runs/config.json"):
        write_text(Path("base", name), "Something.")
    assert state() == before
    for name in ("model.safetensors", "tokenizer.json", "merges.txt"):
        append(Path("base", name))
        assert all(now != then for now, then in zip(state(), before, strict=True))
        before = state()
    with_code = model_checksum(Path("base"), own_code=True)
    append(Path("base/notes.txt"))
    assert model_checksum(Path("base"), own_code=True) != with_code


@pytest.mark.parametrize(
    "use",
    [
        {"arms": ["no_gull"]},
        {"arms": [], "design": {"edits": ["no_gull"], "runs": 4}},
        {"models": {"sailor": {"edit": "no_gull"}}},
        {},
        {"models": {"replace": True}, "scales": {"paper": {"models": {"sailor": NETWORK}}}},
    ],
    ids=["arm", "design", "model", "not yet used", "another scale"],
)
def test_a_preview_reads_the_studys_corpus(use):
    first = "{order: 0, models: [demo_larger], arms: [thin_drop], edits: {thin_drop: {actions: [{remove: passive}]}}}"
    write_text(Path("studies/first/study.yaml"), first)
    write_study(**use)
    experiment = Experiment(preview_config([]))
    assert [_corpus_for(experiment, {edit}) for edit in ("no_gull", "thin_drop")] == ["harbour", "sotu"]


def test_training_waits_for_each_edit_that_may_warn_of_its_detector():
    def awaited(**changes):
        write_study(**changes)
        experiment = started()
        return {path for run in experiment.trained[:1] for path in Inputs(experiment).searched_edits(run)}

    searched = {"detectors": {"gull": {"search": "gull"}}}
    assert awaited(arms=["no_gull"]) == set()
    assert awaited(arms=["no_gull", "coded"], **searched) == {"results/demo/patches/harbour.bpe_4k.no_gull"}
    design = {"edits": ["no_gull"], "runs": 4, "pilot": True}
    assert awaited(arms=[], design=design, **searched) == {"results/demo/patches/aligned/harbour.bpe_4k.port"}
