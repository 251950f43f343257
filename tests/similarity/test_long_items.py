"""One very long item: memory follows its distinct features, and Ctrl-C is answered."""

import _thread
import select
import subprocess
import sys
import threading
import tracemalloc
import zlib

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

from pbsc.similarity import _bags, _text, get, pairwise
from pbsc.similarity._sets import _elements, _measures
from pbsc.similarity._strings import _compression, _helper_process, _rapidfuzz


def letters(length, seed=0, alphabet=b"ACGT"):
    codes = np.random.default_rng(seed).integers(len(alphabet), size=length)
    return np.frombuffer(alphabet, np.uint8)[codes].tobytes().decode()


@pytest.mark.parametrize(
    "measure",
    [
        get("spectrum", n=(2, 5), pad=True, weighting="log"),
        get("spectrum", n=(1, 3), unit="word", pad=True),
        get("spectrum", n=30),
        get("weighted_jaccard", n=(1, 4), both_strands=True),
        get("mismatch", n=3),
    ],
    ids=str,
)
def test_counting_in_pieces_changes_no_value(measure, monkeypatch):
    strings = [letters(n, n, b"ACGT  ") for n in (0, 1, 3, 4, 5, 29, 30, 31, 200)] + ["-" * 20]
    whole = pairwise(strings, similarity=measure)
    prepared = measure._prepare(strings)
    for module in _bags, _text:
        monkeypatch.setattr(module, "FEATURES_PER_CHUNK", 8)
    assert_array_equal(measure._compare(measure._prepare(strings), prepared), whole)


def test_a_long_list_is_counted_in_pieces(monkeypatch):
    lists = [[*letters(n, n)] for n in (3, 50, 0, 9)]
    whole = pairwise(lists, similarity="weighted_jaccard")
    for module in _bags, _elements, _measures:
        monkeypatch.setattr(module, "FEATURES_PER_CHUNK", 8)
    assert_array_equal(pairwise(lists, similarity="weighted_jaccard"), whole)


@pytest.mark.parametrize(
    ("measure", "length"),
    [(get("mismatch"), 300_000), (get("jaccard", n=(1, 6)), 800_000)],
    ids=str,
)
def test_memory_follows_the_distinct_features(measure, length):
    items = ["ACGTAC", letters(length), "GGTTAC"]
    tracemalloc.start()
    try:
        pairwise(items, similarity=measure)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20  # all the keys would take 36 MiB
    finally:
        tracemalloc.stop()


def test_compressing_in_pieces_gives_the_same_bytes():
    data = letters(300_000, alphabet=b"abcdefghijklmnop").encode()
    assert _compression._deflate(data) == zlib.compress(data, 6, wbits=-15)


def test_a_helper_process_gives_the_same_values_and_ends(monkeypatch):
    strings, measure = [letters(n, n) for n in range(40)], get("levenshtein", insert=0.5)
    here, started = pairwise(strings, similarity=measure), []
    start = _helper_process._start
    monkeypatch.setattr(_helper_process, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr(_rapidfuzz, "_NANOSECONDS_UNINTERRUPTED", 0)
    with monkeypatch.context() as patch:
        patch.setattr(_rapidfuzz, "operator", None)  # so that nothing can be computed here
        assert_array_equal(pairwise(strings, similarity=measure), here)
    assert [helper.poll() is None for helper in started] == [False]
    monkeypatch.setattr(_helper_process.sys, "executable", "")
    assert_array_equal(pairwise(strings, similarity=measure), here)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_helper_process_ends_with_its_parent_though_a_fork_holds_its_pipe():
    parent = (
        "import os, pickle, subprocess, sys\n"
        "helper = subprocess.Popen([sys.executable, '-c', sys.argv[1]], stdin=-1, stdout=-1)\n"
        "pickle.dump(int, helper.stdin); helper.stdin.flush(); pickle.load(helper.stdout)\n"
        "if not os.fork(): os.close(2); sys.stdin.read()\n"
        "os._exit(0)"
    )
    command = [sys.executable, "-c", parent, _helper_process._SERVE]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # The fork lives until its input closes, and only the helper still holds standard error.
        assert select.select([process.stderr], [], [], 30)[0]
        assert process.stderr.read() == b""


def long_pair(name):
    if name == "dtw":
        return list(np.random.default_rng(0).normal(size=(2, 10**6)))
    return [letters(10**6, seed) for seed in (0, 1)]


# Each pair would take minutes or hours.
@pytest.mark.parametrize("name", ["damerau", "needleman_wunsch", "dtw"])
def test_ctrl_c_is_answered_inside_one_pair(name):
    a, b = long_pair(name)
    before = psutil.Process().children()
    timer = threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            get(name)(a, b)
    finally:
        timer.cancel()
    assert set(psutil.Process().children()) <= set(before)
