"""The rules of the layout, as docs/development.md states them."""

import ast
import graphlib
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = [
    "_kernels",
    "solvers",
    "similarity",
    "bounds",
    "_inputs",
    "_learning",
    "estimators",
    "baselines",
    "io",
    "datasets",
    "evaluation",
    "cli",
]
MOST_FILES = 18


def dotted(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


PATHS = {dotted(path): path for path in sorted((ROOT / "pbsc").rglob("*.py"))}
TREES = {module: ast.parse(path.read_text("utf-8")) for module, path in PATHS.items()}
FOLDERS = {module for module, path in PATHS.items() if path.name == "__init__.py"}


def imports(module):
    """Yield (module, name) for each import, those inside functions and for typing too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)


def own_imports():
    for module in TREES:
        for origin, name in imports(module):
            if origin.split(".")[0] == "pbsc" and not origin.startswith("pbsc._kernels"):
                is_module = f"{origin}.{name}" in PATHS
                yield (module, f"{origin}.{name}", "") if is_module else (module, origin, name)


def home(origin, name):
    """Return the file that defines a name, or None if a folder does not offer it."""
    if origin not in FOLDERS or not name or name.startswith("__"):
        return origin
    if any(getattr(node, "name", "") == name for node in TREES[origin].body):
        return origin
    return next((home(inner, name) for inner, offered in imports(origin) if offered == name), None)


def is_within(module, folder):
    return f"{module}.".startswith(f"{folder}.")


def rank(module):
    top = [*module.split("."), ""][1]
    return ORDER.index(top) if top in ORDER else -1


def test_every_folder_has_a_place():
    assert {name.split(".")[1] for name in FOLDERS - {"pbsc"}} == set(ORDER)
    assert [name for name in FOLDERS if name.count(".") > 1 and "._" not in name] == []


def test_imports_go_one_way():
    found = [(module, home(origin, name)) for module, origin, name in own_imports()]
    doors = ("pbsc", "pbsc.__main__")
    assert [(m, o) for m, o in found if m not in doors and o and rank(o) > rank(m)] == []


def test_a_folder_is_used_only_through_what_it_offers():
    """A file sees the modules of its own folder and of the folders around it, and no others."""
    faults = [
        (module, origin, name)
        for module, origin, name in own_imports()
        if not is_within(module, origin.rpartition(".")[0] or "pbsc")
        or home(origin, name) is None
        or (name.startswith("_") and not name.startswith("__"))
    ]
    assert faults == []


def test_no_files_import_each_other_in_a_circle():
    needs = {module: set() for module in TREES}
    for module, origin, name in own_imports():
        if module not in FOLDERS:
            needs[module].add(home(origin, name))
    assert set(graphlib.TopologicalSorter(needs).static_order()) >= set(TREES)


@pytest.mark.parametrize("folder", sorted(FOLDERS - {"pbsc._kernels"}))
def test_a_listing_is_short(folder):
    assert sum(path.is_file() for path in PATHS[folder].parent.iterdir()) <= MOST_FILES


def test_nothing_private_is_imported_from_a_dependency():
    paths = {f"{origin}.{name}" for module in TREES for origin, name in imports(module)}
    foreign = (path for path in paths if not path.startswith("pbsc"))
    assert [path for path in foreign if "._" in path.replace(".__", ".")] == []


def nodes(kind):
    return [
        (module, n) for module, tree in TREES.items() for n in ast.walk(tree) if type(n) is kind
    ]


def test_no_two_classes_share_a_name():
    counts = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_warnings_are_given_in_the_one_way_that_points_at_the_users_line():
    calls = {m for m, node in nodes(ast.Call) if ast.unparse(node.func) == "warnings.warn"}
    assert calls == {"pbsc._advice"}
