"""Progress shows the stage and what is left, and a long fit says so first."""

import builtins
import time
import types
import warnings

import numpy as np
import pytest

from pbsc import _progress
from pbsc._advice import Argument, Message, message_of
from pbsc._parallel import thread_map
from pbsc._progress import expect, progress, stage, whole_fit
from pbsc.similarity import pairwise

WAY_OUT = Message("Pass ", Argument("prototypes", 1000), ".")


@pytest.fixture
def clock(monkeypatch):
    now = types.SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(_progress, "time", types.SimpleNamespace(monotonic=lambda: now.seconds))
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(_progress, "_REDRAW_SECONDS", 0.001)
    monkeypatch.setattr(_progress, "_LOG_SECONDS", 10)
    return now


def wait_for(text, capsys):
    seen, deadline = "", time.monotonic() + 20
    while text not in seen and time.monotonic() < deadline:
        time.sleep(0.005)
        out, err = capsys.readouterr()
        assert not out
        seen += err
    assert text in seen
    return seen


@pytest.mark.parametrize("where", ["log", "terminal", "notebook"])
def test_the_stage_and_what_is_left_are_shown(where, clock, capsys, monkeypatch):
    if where == "terminal":
        monkeypatch.setenv("FORCE_COLOR", "1")
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setenv("COLUMNS", "100")
    if where == "notebook":
        shell = type("ZMQInteractiveShell", (), {})
        monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    with whole_fit(1), stage("Tuning \x1b]0;x", 8) as advance:
        thread_map(advance, [1, 0.5], 2)
        clock.seconds = 20
        advance(0.5)
        seen = wait_for("25%, 20 s so far, about 60 s left", capsys)
    assert "Fitting" in seen
    assert r"Tuning \x1b]0;x" in seen
    assert ("\x1b[" in seen) == (where == "terminal")
    assert seen.startswith("\r") == (where == "notebook")


def test_a_fit_is_not_promised_before_its_stage(clock, capsys):
    with whole_fit(1), stage("Comparing", 4) as advance:
        expect(30, WAY_OUT)
        clock.seconds = 20
        advance()
        wait_for("Fitting (20 s so far, about 60 s left) > Comparing (25%", capsys)


def test_quick_or_quiet_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 1e6)
    with progress("quick", 1, verbose=1) as advance:
        advance()
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    with whole_fit(0), stage("quiet", 1) as advance:
        time.sleep(0.05)
    with stage("outside any fit") as advance:
        advance()
    assert capsys.readouterr() == ("", "")


def test_a_long_fit_warns_once_with_the_way_out(clock):
    with warnings.catch_warnings(record=True) as caught, whole_fit(0, WAY_OUT):
        warnings.simplefilter("always")
        expect(200, WAY_OUT)
        assert not caught
        expect(1200, WAY_OUT)
        expect(1200, WAY_OUT)
    (one,) = caught
    assert str(one.message) == "This will take about 20 minutes. Pass prototypes=1000."
    assert Argument("prototypes", 1000) in message_of(one.message).parts
    assert one.filename == __file__


def test_a_slow_pace_warns_once_it_can_be_believed(clock):
    with whole_fit(0, "Wait."), stage("Comparing", 2000) as advance:
        expect(1, WAY_OUT)
        clock.seconds = 1
        with warnings.catch_warnings(action="error"):
            advance()
        clock.seconds = 10
        with pytest.warns(UserWarning, match="about 2.8 hours. Pass prototypes"):
            advance()


def test_pairwise_shows_progress_outside_a_fit(clock, capsys):
    seen = []

    def measure(a, b):
        if not seen:
            seen.append(wait_for("%, ", capsys))
        return 1.0

    pairwise(np.zeros((100, 1)), similarity=measure, verbose=1)
    assert "Fitting" not in seen[0]
