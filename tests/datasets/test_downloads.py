"""Downloads, from a server on this machine only."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pbsc import datasets
from pbsc.datasets._files import Origin
from pbsc.datasets._registry import entries

CONTENT = {"a.txt": b"first", "b.txt": b"second"}
DIGESTS = {name: hashlib.sha256(content).hexdigest() for name, content in CONTENT.items()}
PLAIN = Origin("owner/name/commit/", "toy", DIGESTS)
ZIPPED = Origin("owner/name/commit/toy.zip", "toy", DIGESTS, inside="inner/")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        server.files = {f"/{PLAIN.address}{name}": body for name, body in CONTENT.items()}
        monkeypatch.setenv("PBSC_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PBSC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PBSC_DATA", str(tmp_path / "own"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetched(source):
    return {path.name: path.read_bytes() for path in source.fetch()}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, body in files.items():
            archive.writestr(f"inner/{name}", body)
    return buffer.getvalue()


def test_files_are_downloaded_once_and_again_if_damaged(server):
    assert not PLAIN.on_disk()
    assert fetched(PLAIN) == fetched(PLAIN) == CONTENT
    assert PLAIN.on_disk()
    assert len(server.asked) == 2
    PLAIN.fetch()[1].write_bytes(b"sec")
    assert fetched(PLAIN) == CONTENT
    assert server.asked[2:] == ["/owner/name/commit/b.txt"]


def test_own_folder_comes_first_and_is_checked_but_never_changed(server, tmp_path):
    PLAIN.fetch()
    (own := tmp_path / "own" / "toy").mkdir(parents=True)
    for name, body in CONTENT.items():
        (own / name).write_bytes(body)
    assert {path.parent for path in PLAIN.fetch()} == {own}
    (own / "a.txt").write_bytes(b"edited")
    with pytest.raises(OSError, match=r"a\.txt is not the published file"):
        PLAIN.fetch()
    assert (own / "a.txt").read_bytes() == b"edited"
    assert len(server.asked) == 2


def test_an_archive_is_fetched_once_and_only_its_listed_members_are_kept(server, tmp_path):
    server.files[f"/{ZIPPED.address}"] = zipped(CONTENT | {"other.txt": b""})
    assert fetched(ZIPPED) == CONTENT
    assert len(server.asked) == 1
    assert {path.name for path in (tmp_path / "cache" / "toy").iterdir()} == set(CONTENT)


@pytest.mark.parametrize(
    ("source", "body", "cause"),
    [
        (PLAIN, None, "404"),
        (PLAIN, b"changed", "SHA256"),
        (ZIPPED, b"<html>", "not a zip"),
        (ZIPPED, zipped({}), "no item named"),
        (ZIPPED, zipped({"a.txt": b"changed"}), "SHA256"),
    ],
    ids=["missing", "changed", "no archive", "no member", "changed member"],
)
def test_a_bad_download_names_cause_and_fix_and_leaves_nothing(
    source, body, cause, server, tmp_path
):
    server.files = dict.fromkeys([f"/{PLAIN.address}a.txt", f"/{ZIPPED.address}"], body)
    with pytest.raises(OSError, match=f"{cause}.*PBSC_DATA .*toy/a.txt"):
        source.fetch()
    assert not list((tmp_path / "cache" / "toy").iterdir())


def test_a_named_set_loads_through_a_mirror(server, data_dir):
    entry = entries()["mutag"]
    for name in entry.source.sha256:
        body = (data_dir / entry.source.folder / name).read_bytes()
        server.files[f"/{entry.source.address}{name}"] = body
    assert entry.status == "download"
    assert len(datasets.load("mutag").data) == 188
    assert entry.status == "on disk"
