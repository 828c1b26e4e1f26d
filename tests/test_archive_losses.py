"""No run leaves an archive unless the user asks."""

import pytest

from rearing.archive.losses import losses, permit_losses
from rearing.errors import RearingError
from rearing.io.files import write_text
from rearing.io.stored import write_card

# By run: its key, which an n-gram model lacks, and its suites.
HELD = {"net.seed1": ("k1", "ab"), "net.seed2": ("k2", "ab"), "bigram": (None, "ab")}


def archive(folder, runs):
    for run, (key, suites) in runs.items():
        write_card(scores := folder / "measurements/scores" / run, {"trained": key})
        for file in [scores / f"{suite}.parquet" for suite in suites]:
            write_text(file, "")
        if key:
            write_text(folder / f"measurements/curves/{run}.parquet", "")
    return folder, {run: {"key": key} for run, (key, _) in runs.items() if key}


@pytest.mark.parametrize(
    ("changes", "lost"),
    [
        ({"net.seed3": ("k3", "ab"), "net.seed1": ("k1", "abc")}, {}),
        ({"net.seed2": None, "renamed.seed2": ("k2", "ab")}, {}),
        ({"net.seed2": None}, {"all of": ["net.seed2"]}),
        ({"bigram": None}, {"all of": ["bigram"]}),
        ({"net.seed1": ("k1", "a")}, {"the scores on b of": ["net.seed1"]}),
        ({"net.seed1": ("other", "ab")}, {"the earlier training of": ["net.seed1"]}),
    ],
)
def test_each_loss_is_found_and_growth_is_none(tmp_path, changes, lost):
    old = archive(tmp_path / "old", HELD)
    new = archive(tmp_path / "new", {run: held for run, held in (HELD | changes).items() if held})
    assert losses(*old, *new) == lost
    if "renamed.seed2" not in changes:  # An archive from before there were keys knows its runs by name.
        assert losses(old[0], {}, *new) == lost


def test_a_loss_is_refused_unless_it_is_asked_for(tmp_path, caplog):
    with pytest.raises(RearingError, match=r"would lose all of net.seed2\..*drop_runs=true"):
        permit_losses(tmp_path, {"all of": ["net.seed2"]}, asked=False)
    permit_losses(tmp_path, {"all of": ["net.seed2"]}, asked=True)
    assert "loses all of net.seed2" in caplog.text
