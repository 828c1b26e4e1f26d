import csv
import hashlib
import os
import re
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import ROOT, project_config, serving
from rearing.errors import RearingError
from rearing.io.files import checksum, sha256
from rearing.sources import archives, download, hub, parser_model
from rearing.sources.mirror import fill_mirror
from rearing.sources.registry import Source, all_sources
from rearing.sources.settings import PretrainedModel

BODY = b"a line of text\n" * 20_000


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REARING_MIRROR", raising=False)
    monkeypatch.setattr(download, "RETRIES", download.RETRIES.new(total=2, backoff_factor=0))
    return tmp_path


def source(address):
    return Source("set/file.txt", f"{address}/file.txt", hashlib.sha256(BODY).hexdigest(), len(BODY))


def host(*answers):
    """Gives each answer in turn, and then the last one again."""

    class Handler(BaseHTTPRequestHandler):
        requests = 0

        def do_GET(self):
            answer = answers[min(Handler.requests, len(answers) - 1)]
            Handler.requests += 1
            self.send_response(answer if isinstance(answer, int) else 200)
            if answer == 429:
                self.send_header("Retry-After", "7")
            if answer != "short, with no length":
                self.send_header("Content-Length", str(0 if isinstance(answer, int) else len(BODY)))
            self.end_headers()
            if not isinstance(answer, int):
                self.wfile.write({"whole": BODY, "other": BODY.upper()}.get(answer, BODY[:1000]))

    return Handler


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_download_is_retried_verified_and_kept(empty):
    handler = host(503, "short", "whole")
    with serving(handler) as address:
        assert download.fetch(source(address)).read_bytes() == BODY
        download.fetch(source(address))
    assert handler.requests == 3
    assert files_in(empty) == [empty / "downloads/set/file.txt"]


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ("other", "SHA-256", 1),
        ("short", "cut off", 3),
        ("short, with no length", "cut off", 3),
        (404, "404", 1),
        (500, "500", 3),
    ],
)
def test_a_failed_download_names_the_file_and_the_way_out(empty, answer, cause, requests):
    handler = host(answer)
    with serving(handler) as address, pytest.raises(RearingError, match=rf"set/file\.txt.*{cause}.*REARING_MIRROR"):
        download.fetch(source(address))
    assert handler.requests == requests
    assert not files_in(empty)


def test_a_dead_host(empty):
    with serving(host("whole")) as address:
        pass
    with pytest.raises(RearingError, match=r"set/file\.txt.*could not be reached"):
        download.fetch(source(address))
    assert not files_in(empty)


def test_the_mirror_comes_first_and_is_verified_too(empty, monkeypatch):
    copy = empty / "mirror/set/file.txt"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(BODY)
    monkeypatch.setenv("REARING_MIRROR", str(empty / "mirror"))
    with serving(handler := host("whole")) as address:
        assert download.fetch(source(address)) == copy
        copy.write_bytes(BODY[1:])
        with pytest.raises(RearingError, match=r"mirror/set/file\.txt has the SHA-256"):
            download.fetch(source(address))
    assert handler.requests == 0


def test_each_source_is_pinned_and_licensed(mirror):
    with (ROOT / "resources/sources.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert all(re.fullmatch("[0-9a-f]{64}", row["sha256"]) and row["licence"] and row["credit"] for row in rows)
    mirrored = [source for source in all_sources().values() if (mirror / source.name).exists()]
    assert len(mirrored) > 100
    assert all(sha256(mirror / source.name) == source.sha256 for source in mirrored)
    assert all(len(project_config()["models"][name]["revision"]) == 40 for name in ("gpt2", "bert"))


@pytest.mark.parametrize("member", ["../outside.txt", "/absolute.txt", "a/../../outside.txt", "..\\outside.txt"])
def test_an_archive_cannot_reach_outside_its_target(tmp_path, member):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(member, "text")
    with pytest.raises(RearingError, match="leads outside"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "in/target")
    assert files_in(tmp_path) == [tmp_path / "a.zip"]


def test_an_archive_has_a_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", len(BODY) - 1)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("large.txt", BODY)
    with pytest.raises(RearingError, match="limit"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "target")


@pytest.fixture
def wheel_requests(pipeline, empty, monkeypatch):
    """With no conda at hand, serves the parser's wheel. Gives the paths that were asked for."""
    wheel, asked = empty / "site" / "model.whl", []
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in files_in(Path(pipeline)):
            archive.write(file, Path("en_core_web_sm/en_core_web_sm-3.8.0") / file.relative_to(pipeline))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            time.sleep(0.2)  # Long enough for every other job to find the parser missing.
            super().do_GET()

    monkeypatch.setenv("PATH", os.devnull)
    with serving(partial(Handler, directory=wheel.parent)) as address:
        name = "spacy/en_core_web_sm-3.8.0-py3-none-any.whl"
        served = all_sources()[name]._replace(url=f"{address}/model.whl", sha256=sha256(wheel), size=None)
        monkeypatch.setattr(parser_model, "all_sources", lambda: {name: served})
        yield asked


def test_without_conda_the_parser_comes_from_its_makers_wheel(wheel_requests):
    from rearing.corpus.parser import Parser

    assert next(Parser("en_core_web_sm")(["We waited."])).tags == ["PRP", "VBD", "."]
    assert wheel_requests == ["/model.whl"]


def test_jobs_that_want_the_parser_at_once_get_it_once_and_whole(wheel_requests, pipeline):
    def read_parser(_):
        folder = Path(parser_model.locate_pipeline("en_core_web_sm"))
        return checksum(folder), folder.stat().st_ino

    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(read_parser, range(4)))
    assert [digest for digest, _ in found] == [checksum(Path(pipeline))]
    assert wheel_requests == ["/model.whl"]


def test_a_model_that_cannot_be_had_says_how_to_leave_it_out(tmp_path):
    with pytest.raises(RearingError, match=r"add mine to `leave_out`.*not run"):
        hub.retrieve_model("mine", PretrainedModel(folder=tmp_path / "absent"), True, tmp_path / "receipt.json")


def test_a_rate_limit_is_waited_out_for_as_long_as_the_host_asks(empty, monkeypatch):
    waits = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=waits.append))
    with serving(host(429, 429, "whole")) as address:
        assert download.fetch(source(address)).read_bytes() == BODY
    assert waits == [7, 7]


def test_a_model_with_no_weights_is_refused_when_it_is_fetched_and_by_the_mirror(tmp_path):
    (folder := tmp_path / "model").mkdir()
    (folder / "config.json").write_text("{}")
    model, receipt = PretrainedModel(folder=folder), tmp_path / "models/m.json"
    with pytest.raises(RearingError, match="has no safetensors"):
        hub.retrieve_model("m", model, True, receipt)
    (folder / "model.safetensors").touch()
    hub.retrieve_model("m", model, True, receipt)
    fill_mirror([receipt])
    (folder / "model.safetensors").unlink()
    with pytest.raises(RearingError, match="has no safetensors"):
        fill_mirror([receipt])
