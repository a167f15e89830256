import hashlib
import lzma
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from silstm.errors import DataError, UsageError
from silstm.formats.corpora import fetch as fetching

CONTENT = "1\t下一首\tnext\t下一首\n"


@pytest.fixture
def served(save, monkeypatch):
    """The one file of a corpus called `toy`, on a local server."""
    file = save("server/test.txt", CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    source = {
        "folder": "toy",
        "url": f"http://127.0.0.1:{server.server_port}/",
        "files": {"test.txt": hashlib.sha256(CONTENT.encode()).hexdigest()},
        "unlabelled": {"bare.txt": "test.txt"},
    }
    monkeypatch.setattr(fetching, "corpora", lambda: {"toy": [source]})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield file
    server.shutdown()
    server.server_close()


@pytest.mark.slow
def test_a_corpus_is_downloaded_once(served, tmp_path):
    folder = fetching.fetch("toy", tmp_path / "data")
    served.unlink()
    assert fetching.fetch("toy", tmp_path / "data") == folder == tmp_path / "data/toy"
    assert (folder / "test.txt").read_text("utf-8") == CONTENT
    assert (folder / "bare.txt").read_text("utf-8") == "1\t下一首\n"


@pytest.mark.slow
def test_a_mirror_replaces_the_host_and_a_prefix_renames_the_file(served, save, tmp_path):
    [source] = fetching.corpora()["toy"]
    mirror = source["url"] + "copies"
    save("server/copies/owner/toy/test.txt", CONTENT)
    source.update(url="http://127.0.0.1/owner/toy/", prefix="toy_", unlabelled={})
    folder = fetching.fetch("toy", tmp_path / "data", mirror=mirror)
    assert (folder / "toy_test.txt").read_text("utf-8") == CONTENT
    with pytest.raises(UsageError, match="not an address"):
        fetching.fetch("toy", tmp_path / "data", mirror="copies")


@pytest.mark.slow
def test_a_changed_file_is_refused_and_not_kept(served, tmp_path):
    served.write_text("other")
    with pytest.raises(DataError, match="checksum"):
        fetching.fetch("toy", tmp_path / "data")
    assert not list((tmp_path / "data/toy").iterdir())


@pytest.mark.slow
def test_a_failed_download_says_where_to_put_the_file(served, tmp_path):
    served.unlink()
    with pytest.raises(DataError, match=r"cannot download.*test\.txt by hand"):
        fetching.fetch("toy", tmp_path / "data")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(UsageError, match="nlpcc2018, atis, snips, mixatis_clean, mixsnips_clean"):
        fetching.fetch("absent")


@pytest.mark.slow
def test_the_checksums_are_those_of_the_published_files(corpora):
    for source in [source for sources in fetching.corpora().values() for source in sources]:
        for name, checksum in source["files"].items():
            path = corpora / source["folder"] / (source.get("prefix", "") + name)
            packed = path.with_name(path.name + ".xz")
            content = lzma.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()
            assert hashlib.sha256(content).hexdigest() == checksum
