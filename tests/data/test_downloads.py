"""The catalogue and OpenML, against a server on this machine."""

import hashlib
import json
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mcc import InputError, Notice, load_dataset
from mcc.data.collect import collect
from mcc.data.sources import catalogue, downloads, openml
from mcc.data.spec import DatasetEntry

ARFF = b"""@relation r
@attribute ID numeric
@attribute a numeric
@attribute kind {x,y}
@attribute b {1,2,3}
@data
1,0.5,x,1
2,?,y,2
3,2.5,x,3
"""
PASSING = [429, 503, "hang up", "stall"]
CUT_SHORT = ["stall midway", "cut", "cut, with no length"]


@pytest.fixture
def server(monkeypatch):
    """Serves `server.files` by path, once the `server.faults` have been used up in turn.

    It lists the paths in `server.asked`, and the client's pauses, which it skips, in `pauses`.
    """
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            fault = site.faults.pop(0) if site.faults else None
            content = site.files.get(self.path, b"")
            if fault not in ("hang up", "stall"):
                self.send_response(fault if fault in (429, 503) else 200 if content else 404)
                if fault == 429:
                    self.send_header("Retry-After", "7")
                if fault != "cut, with no length":
                    self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content[:-10] if fault else content)
            if fault in ("stall", "stall midway"):
                finished.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.asked, site.url = {}, [], f"http://127.0.0.1:{site.server_port}"
        site.faults, site.pauses = [], []
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", site.pauses.append)
        yield site
        finished.set()
        site.shutdown()


@pytest.fixture
def records(server, monkeypatch):
    """Replaces the catalogue with two sets that `server` holds, and goes online."""
    sha256 = f"sha256:{hashlib.sha256(ARFF).hexdigest()}"
    template = replace(catalogue.catalogue_row("vehicle"), hash=sha256, target="kind", drop="ID")
    own = {
        name: replace(template, name=name, file=f"{name}.arff", url=f"{server.url}/{name}")
        for name in ("one", "two")
    }
    server.files = {"/one": ARFF, "/two": ARFF}
    monkeypatch.setattr(catalogue, "catalogue", lambda: own)
    monkeypatch.delenv("MCC_OFFLINE")
    return own


def both(strict=False):
    entries = [DatasetEntry(path=f"thesis:{name}") for name in ("one", "two")]
    return collect(entries, Path(), None, strict)


def test_a_download_is_cached_and_has_its_target_and_columns(server, records):
    for _ in range(2):
        X, y = load_dataset("thesis:one")
        assert (list(X), list(y)) == (["a", "b"], ["x", "y", "x"])
    assert server.asked == ["/one"]


def test_the_mirror_comes_first_unless_its_copy_is_wrong(server, records, write, monkeypatch):
    monkeypatch.setenv("MCC_DATA", str(write("mirror/one.arff", ARFF).parent))
    write("mirror/two.arff", ARFF + b"4,1,x,1\n")
    with pytest.warns(Notice, match=r"two\.arff does not have the catalogue's hash"):
        assert [len(dataset.y) for dataset, _ in both().datasets] == [3, 3]
    assert server.asked == ["/two"]


def test_a_wrong_or_absent_download_is_skipped_and_not_cached(server, records, tmp_path):
    server.files = {"/one": b"<html>"}
    with pytest.warns(Notice):
        found = both()
    assert "wrong hash" in found.skipped[0]["reason"] and "404" in found.skipped[1]["reason"]
    assert found.unavailable == 2 and not list(tmp_path.rglob("*.arff"))
    with pytest.raises(InputError, match="MCC_DATA"):
        both(strict=True)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(downloads, "_CONNECT_AND_READ_SECONDS", (5, 0.3))


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried(server, records, impatient, fault):
    server.faults = [fault]
    assert len(both(strict=True).datasets) == 2
    assert server.asked == ["/one", "/one", "/two"]
    assert records["one"].cached_path.read_bytes() == ARFF
    assert (7 in server.pauses) == (fault == 429)


@pytest.mark.parametrize("fault", PASSING + CUT_SHORT)
def test_a_lasting_fault_costs_one_set_and_not_the_host(server, records, impatient, fault):
    server.faults = [fault] * (4 if fault in PASSING else 1)
    with pytest.warns(Notice, match="thesis:one is not available.*(429|503|cut short|incomplete)"):
        assert [dataset.name for dataset, _ in both().datasets] == ["two"]
    assert [path.name for path in records["one"].cached_path.parent.iterdir()] == ["two.arff"]


def test_a_missing_file_is_not_asked_for_again(server, records):
    server.files = {}
    with pytest.warns(Notice, match="404"):
        both()
    assert server.asked == ["/one", "/two"]


def test_a_host_that_takes_no_connection_is_tried_once_for_each_set(records, monkeypatch):
    tried = []

    def refuse(_, address):
        tried.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket.socket, "connect", refuse)
    with pytest.warns(Notice, match="cannot be reached"):
        assert both().unavailable == 2
    assert len(tried) == 2


def test_nothing_is_asked_offline(server, records, monkeypatch):
    monkeypatch.setenv("MCC_OFFLINE", "1")
    with pytest.warns(Notice, match="MCC_OFFLINE"):
        assert both().unavailable == 2
    assert server.asked == []


def test_a_damaged_copy_in_the_cache_is_replaced(records, write):
    write(records["one"].cached_path, ARFF[:-10])
    with pytest.warns(Notice, match="hash"):
        load_dataset("thesis:one")
    assert records["one"].cached_path.read_bytes() == ARFF


def test_a_download_works_without_a_writable_cache(records, write, monkeypatch):
    monkeypatch.setenv("MCC_CACHE", str(write("not-a-folder", "")))
    with pytest.warns(Notice, match="MCC_CACHE"):
        assert len(load_dataset("thesis:one")[1]) == 3


def test_a_set_known_only_by_its_git_id_and_shape(records):
    git_id = "git-blob:8a3f3aa16fc8e26fdd3a94969e16d4eab5f6ae67"  # From `git hash-object`.
    records["one"] = replace(records["one"], hash=git_id, target="", classes="2", numeric="1")
    records["two"] = replace(records["two"], hash=git_id, target="", classes="30", numeric="6")
    with pytest.warns(Notice, match="two.*30 classes"):
        [(dataset, _)] = both().datasets
    assert (dataset.y.name, list(dataset.X)) == ("kind", ["a"])


def test_the_wider_sets_are_found_in_the_mirror(shared, monkeypatch):
    monkeypatch.setenv("MCC_DATA", str(shared / "datasets"))
    wider = [row for row in catalogue.catalogue().values() if not row.chapters]
    assert len(wider) == 43 and all(map(catalogue.local_copy, wider))
    X, y = load_dataset("thesis:leaf")
    assert (X.shape, X.columns[0], y.nunique()) == ((340, 14), "V2", 30)
    assert load_dataset("public:leaf")[0].equals(X)
    # Its values, such as Junior_cycle_incomplete-secondary_school, spell out the type of school.
    assert "Educational_level" not in load_dataset("public:irish")[0]
    assert load_dataset("public:cardiotocography")[0].columns[-1] == "V25"


def test_fetch_says_where_each_set_is_and_fails_if_one_is_missing(server, records, cli):
    del server.files["/two"]
    assert cli("datasets", "fetch", "thesis:one").exit_code == 0
    result = cli("datasets", "fetch", "one", "two")
    assert result.exit_code == 1
    assert str(records["one"].cached_path) in result.stdout and "404" in result.stderr


@pytest.fixture
def publish(server, monkeypatch):
    """`publish(arff, targets)` makes `server` an OpenML that holds the set number 7."""
    monkeypatch.setattr(openml, "_SITE", server.url)
    monkeypatch.delenv("MCC_OFFLINE")

    def publish_set(arff, targets):
        features = [
            {
                "name": name,
                "is_target": str(name in targets).lower(),
                "is_ignore": "false",
                "is_row_identifier": str(name == "ID").lower(),
            }
            for name in ("ID", "a", "kind", "b")
        ]
        about = {"status": "active", "url": f"{server.url}/r.arff"}
        about["md5_checksum"] = hashlib.md5(arff).hexdigest()
        answers = {
            "7": {"data_set_description": about},
            "features/7": {"data_features": {"feature": features}},
        }
        server.files = {
            f"/api/v1/json/data/{key}": json.dumps(answers[key]).encode() for key in answers
        }
        server.files["/r.arff"] = arff

    return publish_set


def test_openml_is_fetched_through_faults_and_then_works_offline(server, publish, monkeypatch):
    publish(ARFF, ["kind"])
    server.faults = [None, 429, None, 503]
    X, y = load_dataset("openml:7")
    assert (list(X), list(X["b"]), list(y)) == (["a", "b"], ["1", "2", "3"], ["x", "y", "x"])
    with pytest.raises(InputError, match=r"openml:8.*404"):
        load_dataset("openml:8")
    server.files.clear()
    monkeypatch.setenv("MCC_OFFLINE", "1")
    assert load_dataset("openml:7", target="b")[1].name == "b"


@pytest.mark.parametrize(("asked", "target"), [(None, "b"), ("kind", "kind")])
def test_openml_s_other_targets_are_not_features(publish, asked, target):
    publish(ARFF, ["kind", "b"])
    with pytest.warns(Notice, match="several targets"):
        X, y = load_dataset("openml:7", asked)
    assert (list(X), y.name) == (["a"], target)


def test_an_openml_identifier_can_be_the_group(publish):
    publish(ARFF, ["kind"])
    entry = DatasetEntry(path="openml:7", group="ID")
    [(dataset, _)] = collect([entry], Path(), None, strict=True).datasets
    assert (list(dataset.X), list(dataset.groups)) == (["a", "b"], [0, 1, 2])


def test_an_openml_row_without_a_label_is_dropped(publish):
    publish(ARFF + b"4,1,?,1\n", ["kind"])
    with pytest.warns(Notice, match="dropped 1 of 4 rows"):
        assert list(load_dataset("openml:7")[1]) == ["x", "y", "x"]
