import logging
from types import SimpleNamespace

from rearing import progress


def test_a_line_comes_each_ten_seconds_with_the_time_that_is_left(monkeypatch, caplog):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    steps, words = progress.Progress("steps", 5000, initial=1000), progress.Progress("words", iterable="ab")
    with caplog.at_level(logging.INFO, "rearing"):
        for clock.now, done in ((9, 5), (10, 5), (19, 90), (100, 1900)):
            steps.update(done)
            steps.set_postfix_str("loss 4.2")
        assert list(words) == ["a", "b"]
    assert caplog.messages == [
        "1,010 of 5,000 steps, 1:06:30 left, loss 4.2",
        "3,000 of 5,000 steps, 01:40 left, loss 4.2",
        "1 words",
    ]
