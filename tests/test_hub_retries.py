"""A model is fetched from a mock of the hub, on the loopback, that fails in each way that may pass."""

import json
import threading
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest
import tenacity
from huggingface_hub import constants

from helpers import serving
from rearing.errors import RearingError
from rearing.sources import download, hub
from rearing.sources.settings import PretrainedModel

COMMIT, CONFIG = "c" * 40, b'{"model_type": "gpt2"}'


def mock_hub(faults, at):
    """Gives each fault in turn to the requests whose path holds `at`, and then answers rightly."""

    class Handler(BaseHTTPRequestHandler):
        waiting = list(faults)

        def do_GET(self):
            fault = Handler.waiting.pop(0) if at in self.path and Handler.waiting else None
            if fault == "silence":
                threading.Event().wait(1.5)
            if fault in ("silence", "drop"):
                return
            body = json.dumps({"id": "lab/model", "sha": COMMIT}).encode()
            if "/tree/" in self.path:
                body = json.dumps([{"type": "file", "path": "config.json", "size": len(CONFIG), "oid": "e"}]).encode()
            body = CONFIG if "/resolve/" in self.path else body
            self.send_response(fault or 200)
            headers = {"Content-Length": len(body), "ETag": '"e"', "X-Repo-Commit": COMMIT}
            for name, value in (headers | ({"Retry-After": 7} if fault == 429 else {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    return Handler


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(tenacity.nap, "time", SimpleNamespace(sleep=(found := []).append))
    return found


@pytest.fixture
def fetch(tmp_path, monkeypatch, waits):
    def from_a_mock(faults, at="/api/models/"):
        with serving(mock_hub(faults, at)) as address:
            settings = {"ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": False}
            settings |= {"HF_HUB_DISABLE_IMPLICIT_TOKEN": True, "HF_HUB_DISABLE_TELEMETRY": True}
            settings["HUGGINGFACE_CO_URL_TEMPLATE"] = address + "/{repo_id}/resolve/{revision}/{filename}"
            for name, value in settings.items():
                monkeypatch.setattr(constants, name, value)
            return (hub.locate(PretrainedModel(hub="lab/model")) / "config.json").read_bytes()

    return from_a_mock


@pytest.mark.parametrize("fault", [408, 500, 502, 503, 504, "drop"])
def test_a_passing_fault_while_the_commit_is_found_is_retried(fetch, waits, fault):
    assert fetch([fault, fault]) == CONFIG
    assert waits == [2, 4]


def test_so_is_one_while_the_files_are_listed(fetch):
    assert fetch([503], at="/tree/") == CONFIG


def test_a_hub_that_does_not_answer_is_not_waited_for(fetch, waits, monkeypatch, caplog):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 1)
    with caplog.at_level("INFO", "rearing"):
        assert fetch(["silence"]) == CONFIG
    assert "ReadTimeout" in caplog.text


def test_a_rate_limit_is_waited_out_for_as_long_as_the_hub_asks(fetch, waits):
    assert fetch([429]) == CONFIG
    assert waits == [7]


@pytest.mark.parametrize(("fault", "retries"), [(503, 5), (404, 0), (401, 0)])
def test_a_lasting_fault_is_reported(fetch, waits, fault, retries):
    with pytest.raises(RearingError, match=f"Could not get lab/model.*{fault}"):
        fetch([fault] * 9)
    assert len(waits) == retries
