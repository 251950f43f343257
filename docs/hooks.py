"""What MkDocs adds to the pages here, so that no list of names is kept by hand.

The README is the front page, and its table of pages the navigation. The reference has a page for
each name in an `__all__`, each measure and each command.
"""

import contextlib
import importlib
import inspect
import io
import pkgutil
import re
from pathlib import Path

import griffe
import typer
from mkdocs.structure.files import File

import pbsc
from pbsc.cli import main
from pbsc.cli._app import app
from pbsc.similarity import MEASURES, measure_class

README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")


def public_modules():
    folders = [one.name for one in pkgutil.iter_modules(pbsc.__path__) if one.name[0] != "_"]
    modules = [pbsc, *(importlib.import_module(f"pbsc.{name}") for name in folders)]
    return [module for module in modules if hasattr(module, "__all__")]


def name_page(module, name):
    path = f"{module.__name__}.{name}"
    if not inspect.getdoc(getattr(module, name)):
        raise SystemExit(f"{path} is public, and needs a docstring.")
    return f"::: {path}\n"


def measure_page(name):
    kind = measure_class(name)
    options = inspect.signature(kind).parameters.values()
    listed = "".join(f", {one.replace(annotation=one.empty)}" for one in options)
    return (
        f'# {name}\n\n```python\npbsc.similarity.get("{name}"{listed})\n```\n\n'
        f"::: {kind.__module__}.{kind.__name__}\n"
        "    options: {members: false, inherited_members: false, show_root_heading: false}\n"
    )


def command_page(name):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main([name, "--help"])
    return f"# pbsc {name}\n\n```text\n{printed.getvalue()}```\n"


def reference():
    """Return the Markdown of each page, by section and name."""
    return {
        **{m.__name__: {name: name_page(m, name) for name in m.__all__} for m in public_modules()},
        "Measures": {name: measure_page(name) for name in sorted(MEASURES)},
        "Commands": {name: command_page(name) for name in typer.main.get_command(app).commands},
    }


def place(section, name):
    return f"reference/{section.lower()}/{name}.md"


def on_files(files, config):
    sections = reference()
    pages = {place(s, name): text for s, found in sections.items() for name, text in found.items()}
    pages["index.md"] = re.sub(r"\]\((?!\w+:|#)", "](../", README).replace("](../docs/", "](")
    for path, text in pages.items():
        files.append(File.generated(config, path, content=text))
    guides = re.findall(r"^\| \[(.+?)\]\(docs/([\w-]+\.md)\)", README, re.MULTILINE)
    listing = [{s: [{name: place(s, name)} for name in found]} for s, found in sections.items()]
    config.nav = [
        {"Overview": "index.md"},
        {"Manual": [{title: path} for title, path in guides]},
        {"Reference": listing},
    ]
    return files


def on_page_markdown(markdown, **_):
    """The site holds none of the repository's other files, so a link to one becomes its name."""
    return re.sub(r"\[([^]]+)\]\(\.\./[^)]+\)", r"\1", markdown)


class Choices(griffe.Extension):
    """Griffe takes the first of `{"a", "b"}` for the default, whatever the signature says."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = re.sub(
                r"(?m)(?<=\w : )\{(.*)\}", r"one of \1", obj.docstring.value
            )
