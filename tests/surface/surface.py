"""Describe the public surface: names, arguments, defaults and flags.

    python tests/surface/surface.py COMMIT

records it in `COMMIT.json`, at a release. A recorded file never changes.
"""

import dataclasses
import importlib
import inspect
import json
import sys
from pathlib import Path

import typer

import pbsc
from pbsc.cli._app import app
from pbsc.similarity import get, names

PACKAGES = ("baselines", "bounds", "cli", "datasets", "estimators", "evaluation", "io")
ADAPTERS = {
    "callable": {"function": min},
    "from_distance": {"distance": min, "conversion": "linear"},
    "symmetrised": {"measure": "jaccard"},
}


def arguments(function):
    """Return each argument's place (a number, or "keyword") and its default, if it has one."""
    found = {}
    for place, (name, one) in enumerate(inspect.signature(function).parameters.items()):
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            found[name] = {"place": "keyword" if one.kind is one.KEYWORD_ONLY else place}
            if one.default is not one.empty:
                found[name]["default"] = repr(one.default)
    return found


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("pbsc")]
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    yield from ((name, {}) for name in fields if not name.startswith("_"))
    for name in {name for base in own for name in vars(base)}:
        if not name.startswith(("_", "set_")):
            member = getattr(kind, name, None)
            yield name, arguments(member) if inspect.isfunction(member) else {}


def python_surface():
    found = {}
    for module in pbsc, *(importlib.import_module(f"pbsc.{p}") for p in (*PACKAGES, "similarity")):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = arguments(thing)
            if inspect.isclass(thing) and module is not pbsc:
                found |= {f"{path}.{member}": described for member, described in members(thing)}
    for name in *names(), *ADAPTERS:
        found[f"measure {name}"] = arguments(type(get(name, **ADAPTERS.get(name, {}))))
    found |= {f"data set {name}": {} for name in pbsc.datasets.names()}
    return found | {f"method {name}": {} for name in pbsc.evaluation.method_names()}


def shell_surface():
    root, found = typer.main.get_command(app), {}
    for name, command in {"": root, **root.commands}.items():
        flags = found[f"shell pbsc {name}".strip()] = {}
        for place, one in enumerate(p for p in command.params if p.param_type_name == "argument"):
            flags[f"argument {place}"] = {"place": place} | _default(one)
        for one in (p for p in command.params if p.param_type_name == "option"):
            for flag in *one.opts, *one.secondary_opts:
                flags[flag] = {"place": "switch" if one.is_flag else "keyword"} | _default(one)
    return found


def _default(parameter):
    return {} if parameter.required else {"default": repr(parameter.default)}


def surface():
    return python_surface() | shell_surface()


if __name__ == "__main__":
    lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(surface().items()))
    Path(__file__).with_name(f"{sys.argv[1]}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
