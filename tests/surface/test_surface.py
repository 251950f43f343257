"""A program written against a release keeps working."""

import json
from pathlib import Path

import pytest
from surface.surface import surface


def breaks(released, current):
    for name, arguments in released.items():
        if name not in current:
            yield f"{name} is gone"
            continue
        for argument, was in arguments.items():
            now = current[name].get(argument)
            if now is None:
                yield f"{name} lost {argument}"
            elif was["place"] != now["place"] and was["place"] != "keyword":
                yield f"{name} moved {argument}"
            elif "default" in was and was["default"] != now.get("default"):
                yield f"{name} changed the default of {argument}"
        for argument in current[name].keys() - arguments.keys():
            if "default" not in current[name][argument]:
                yield f"{name} newly requires {argument}"


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.json")), ids=lambda p: p.stem)
def test_a_released_surface_is_kept(path):
    assert list(breaks(json.loads(path.read_text()), surface())) == []


@pytest.mark.parametrize(
    ("current", "message"),
    [
        ({}, "f is gone"),
        ({"f": {}}, "f lost x"),
        ({"f": {"x": {"place": 1, "default": "1"}}}, "f moved x"),
        ({"f": {"x": {"place": 0, "default": "2"}}}, "f changed the default of x"),
        ({"f": {"x": {"place": 0, "default": "1"}, "y": {"place": 1}}}, "f newly requires y"),
    ],
)
def test_each_kind_of_break_is_seen(current, message):
    assert list(breaks({"f": {"x": {"place": 0, "default": "1"}}}, current)) == [message]
