import re
import subprocess
import sys

import psutil
import pytest
import yte
from snakemake.utils import update_config

from helpers import ROOT, experiment_of, project_config, run, tiny_project
from rearing.errors import RearingError
from rearing.io.stored import read_card, read_measurement, write_card
from rearing.study.runs import Run
from rearing.workflow.cluster import Cluster, time_limits
from rearing.workflow.start import prepare, start

MODEL = {"corpus": "sotu", "tokenizer": "bpe_4k", "architecture": "gpt2_4x128", "recipe": "fast"}


def study(**contrast):
    return {"studies": {"mine": {"models": ["gpt2"], "contrasts": {"c": {"suite": "subject_gap", **contrast}}}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scale": "labtop"}, "scale: there is no scale 'labtop'. Did you mean 'laptop'?"),
        ({"leave_outt": []}, "unknown key 'leave_outt'. Did you mean 'leave_out'?"),
        ({"run": "aan"}, "Did you mean 'aann'?"),
        ({"models": {"m": MODEL | {"seed": [1]}}}, "models.m: unknown key 'seed'. Did you mean 'seeds'?"),
        (
            {"models": {"m": MODEL | {"corpus": "sotu_enrich"}}},
            "models.m.corpus: there is no corpus 'sotu_enrich'. Did you mean 'sotu_enriched'?",
        ),
        ({"models": {"my model": MODEL}}, "'my model' cannot be a name"),
        (
            {"edits": {"e": {"actions": [{"remove": "ann"}]}}},
            "edits.e.actions.0: there is no detector 'ann'. Did you mean 'aann'?",
        ),
        (
            {"edits": {"e": {"actions": [{"rewrite": "aann", "order": ["nuon"]}]}}},
            "edits.e.actions.0.order: there is no slot 'nuon'. Did you mean 'noun'?",
        ),
        ({"detectors": {"a": {"union": ["b"]}, "b": {"union": ["a"]}}}, "defined by one another"),
        ({"corpora": {"sotu": {"texts": [{"path": "absent.txt"}]}}}, "corpora.sotu.texts: absent.txt does not exist"),
        (
            {"corpora": {"c": {"texts": [{"path": "a", "format": "jsonll"}]}}},
            "corpora.c.texts.0.format: 'jsonll' is not valid. Did you mean 'jsonl'?",
        ),
        (
            study(pair=["wh_no", "that_noo"]),
            "studies.mine.contrasts.c: there is no level of condition called 'that_noo'. Did you mean 'that_no'?",
        ),
        (study(interaction={"filer": ["wh", "that"]}), "Did you mean 'filler'?"),
        (
            study(interaction={"gap": [False, True]}),
            "studies.mine: contrasts.c.interaction.gap.0: YAML reads this word as true or false",
        ),
        (
            study(pair=["wh_no", "that_no"], regions=["verbb"]),
            "studies.mine.contrasts.c.regions: there is no region of subject_gap called 'verbb'",
        ),
        (study(formula="(9;%wh_no%) > 0"), "a formula names region 9"),
        (
            study(pair=["wh_no", "that_no"]) | {"leave_out": ["gpt2"]},
            "mine.models: `leave_out` leaves the study no model",
        ),
        ({"leave_out": ["bert"]}, "hierarchy/study.yaml, or the config's entry for it: models: `leave_out` leaves"),
        ({"architectures": {"a": {"family": "gtp2", "layers": 1, "width": 8, "context": 8}}}, "Did you mean 'gpt2'?"),
        ({"studies": {"aann": {"armz": []}}}, "unknown key 'armz'. Did you mean 'arms'?"),
        ({"scales": {"demo": {"studies": {"aan": {"arms": []}}}}}, "there is no study 'aan'. Did you mean 'aann'?"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_mistake_is_reported_with_its_key_and_the_nearest_name(changes, message, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny_project(tmp_path))
    with pytest.raises(SystemExit):
        start(project_config(**changes), {}, [], is_main=True)
    assert message in caplog.text


def test_a_mistake_stops_snakemake_before_any_job_with_no_traceback(tmp_path):
    printed = run(tiny_project(tmp_path), "snakemake", "--config", "scale=labtop", succeeds=False)
    assert "Did you mean 'laptop'?" in printed
    assert "Traceback" not in printed
    assert not (tmp_path / "results").exists()


@pytest.mark.long
def test_the_paper_dag_and_its_plan_need_no_network(tmp_path):
    offline = {"REARING_MIRROR": "", "HF_HUB_OFFLINE": "1"}
    printed = run(tiny_project(tmp_path), "snakemake", "--profile", "slurm", "-n", "--config", "scale=paper", **offline)
    jobs = re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources: (.*)", printed)
    on_gpu = {rule for rule, resources in jobs if "slurm_partition=gpu" in resources and "gpu=1" in resources}
    assert on_gpu == {"doctor", "train_model", "score_large_model", "embed_treebank", "measure_stimuli"}
    assert "babylm_opt.no_aann.second_rate.seed1024" in printed
    plan = run(tmp_path, "snakemake", "plan", "--config", "scale=paper", **offline)
    assert all(part in plan for part in ("babylm2023", "GPU hours", "Assumptions"))
    assert not (tmp_path / "downloads").exists()


def test_the_paper_scale_is_the_published_design():
    experiment = experiment_of(scale="paper")
    seeds = {
        name: sum(run.model == name for run in experiment.trained)
        for name in ("gpt2_10M", "gpt2_100M", "owt_gpt2", "babylm_opt")
    }
    # 26 arms and 2 at the second rate, with three seeds each, and 4 trials of the learning rate.
    assert seeds == {"gpt2_10M": 5, "gpt2_100M": 5, "owt_gpt2": 5, "babylm_opt": 28 * 3 + 4}
    assert {experiment.recipe(run).optimizer for run in experiment.trained} == {"adamw"}
    fast = experiment_of(scale="paper", recipe="fast").recipe(Run(model="owt_gpt2"))
    assert (fast.optimizer, fast.batch, fast.epochs) == ("muon", 80, 30)


def test_a_model_or_a_study_can_be_left_out():
    experiment = experiment_of(scale="paper", leave_out=["concrete_gpt"], run="filler_gap")
    assert list(experiment.studies) == ["filler_gap"]
    assert {run.model for run in experiment.runs.values()} == {"gpt2_10M", "gpt2_100M", "babble_gpt", "gpt2"}


def test_hub_revisions_are_snapshots():
    model = {"hub": "EleutherAI/pythia-70m", "revisions": {"step1000": 2_000_000}}
    experiment = experiment_of(models={"gpt2": model})
    assert experiment.pretrained("gpt2.at2000000").model_dump(exclude_defaults=True) == {
        "hub": model["hub"],
        "revision": "step1000",
        "words": 2_000_000,
    }


def test_nothing_right_of_the_measurements_imports_torch_or_spacy():
    code = [path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("studies/*/*.py")]
    assert len(code) > 10
    imports = ", ".join(["rearing.workflow.start", "rearing.archive.review", *(".".join(path.parts) for path in code)])
    program = f"import sys, {imports}; print({{'torch', 'spacy'}} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True).stdout
        == "set()\n"
    )


def test_a_newer_format_is_refused(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    write_card(tmp_path, {"format_version": 2})
    pq.write_table(pa.table({"a": [1]}, metadata={"rearing": '{"format_version": 2}'}), tmp_path / "a.parquet")
    for read, path in ((read_card, tmp_path), (read_measurement, tmp_path / "a.parquet")):
        with pytest.raises(RearingError, match=r"format version 2.*Upgrade rearing"):
            read(path)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    assert "already has config.yaml" in run(tmp_path, "rearing", "init", ".", succeeds=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_duplicate_key_is_refused_wherever_it_stands(tmp_path):
    folder = tiny_project(tmp_path)
    for name, text in {
        "extra.yaml": "models:\n  a: {hub: x}\nmodels:\n  b: {hub: y}\n",
        "config.yaml": (folder / "config.yaml").read_text() + "scale: laptop\n",
    }.items():
        (folder / name).write_text(text)
        printed = run(folder, "snakemake", "-n", "--configfile", name, succeeds=False)
        assert re.search(rf"{name} is not valid YAML: the key '\w+' is given twice, on lines \d+ and \d+", printed)


@pytest.mark.parametrize(("replace", "dropout"), [(False, 0.1), (True, 0)])
def test_an_entry_says_what_it_inherits_unless_it_replaces(tmp_path, monkeypatch, replace, dropout):
    monkeypatch.chdir(tiny_project(tmp_path))
    recipe = {"optimizer": "adamw", "learning_rate": 0.1, "schedule": "hold", "batch": 2, "epochs": 1}
    changes = {"recipes": {"chang": recipe | {"replace": True} if replace else recipe}}
    config = project_config()
    update_config(config, changes)
    started = prepare(config, changes)
    assert started.experiment.config.recipes["chang"].dropout == dropout
    assert ("dropout" in started.inherited.get("recipes.chang", [])) != replace


def test_the_gpu_profile_has_a_memory_total_and_a_gpu_may_come_through_gres(tmp_path):
    folder, target = tiny_project(tmp_path), "results/tiny/models/tiny_larger.seed1"
    with (folder / "profiles/gpu/config.yaml").open() as file:
        assert 1000 < yte.process_yaml(file)["resources"]["mem_mb"] < psutil.virtual_memory().total / 1e6
    for options, gpus in (
        ([], 0),
        (["--profile", "profiles/gpu"], 1),
        (["--set-resources", "train_model:gres='gpu:1'"], 1),
    ):
        printed = run(folder, "snakemake", target, "-n", "-p", "--configfile", "tiny.yaml", *options)
        assert re.findall(r"train_model\.json .* --gpus (\d)", printed) == [str(gpus)]


def test_a_request_for_time_stays_within_the_partitions_limit():
    limits = time_limits("cpu* 1-12:00:00\ngpu 4:00:00\ndebug 30:00\nlong infinite\n")
    assert limits == {"cpu": 2160, "": 2160, "gpu": 240, "debug": 30}
    cluster = Cluster({"train_model": {"slurm_partition": "gpu"}, "other": {"slurm_partition": "gpu,long"}}, {}, None)
    cluster._limits = limits
    assert [cluster.minutes("train_model", 120)(None, attempt) for attempt in (1, 2, 3, 4)] == [120, 180, 240, 240]
    assert cluster.minutes("other", 120)(None, 4) == 405
    assert [cluster.retries("train_model", minutes) for minutes in (10, 1000)] == [None, 3 + 4]
