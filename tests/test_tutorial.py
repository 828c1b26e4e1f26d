import re
import shlex

import pandas as pd
import pytest

from helpers import ROOT, run


@pytest.mark.long
def test_the_tutorial_runs_as_it_is_written(tmp_path, hub, pipeline):
    hub("openai-community/gpt2")
    folder, page = tmp_path / "my study", (ROOT / "docs/tutorial.md").read_text()
    run(tmp_path, "rearing", "init", folder)
    for language, name, body in re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', page, re.DOTALL):
        if language == "sh":
            run(folder, *shlex.split(body))
        else:
            (folder / name).write_text(body)
    results = folder / "results/demo"
    assert all((results / name).stat().st_size for name in re.findall(r"^\| `(.*?)`", page, re.MULTILINE))

    effects = pd.read_csv(results / "tables/agreement_effects.csv").set_index(["role", "test"])
    verb = (
        pd.read_parquet(folder / "agreement.parquet").query("region == 'verb'").groupby("condition")["surprisal"].mean()
    )
    agreement, clashing = verb["match_bad"] - verb["match_good"], verb["clash_bad"] - verb["clash_good"]
    assert abs(effects["estimate"]["gpt2", "agreement"] - agreement) < 1e-3 < agreement
    assert abs(effects["estimate"]["gpt2", "attraction"] - (agreement - clashing)) < 1e-3
    assert effects["flag"]["deprived vs reared", "agreement"] == "one seed an arm"
    assert effects["flag"]["deprived vs control", "agreement"] == "one seed an arm"
    assert [log.read_text().count("training from the start") for log in results.glob("logs/train_model/*")] == [1] * 3
    assert pd.read_csv(results / "tables/agreement_learning.csv")["words_seen"].nunique() == 2
    terms = set(pd.read_csv(results / "tables/agreement_human.csv")["term"])
    assert terms >= {"Intercept", "surprisal", "length", "frequency", "surprisal_back_1"}
