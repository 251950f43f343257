"""Make docs/performance.md: pbsc beside its peers, on the same data and one thread.

    python benchmarks/performance.py [SECTION ...]

Each named section is measured again and rewritten in place; with no name, all are. A section is
the text between `<!-- NAME -->` and `<!-- end -->` on the page. The function `section()` of
performance_parts/NAME.py, or else of NAME.py, returns it.
"""

import importlib
import re
import sys
from pathlib import Path

from performance_parts.harness import PAGE, isolated, machine
from threadpoolctl import threadpool_limits


def measure(name: str) -> str:
    is_part = (Path(__file__).parent / "performance_parts" / f"{name}.py").exists()
    module = importlib.import_module(f"performance_parts.{name}" if is_part else name)
    with threadpool_limits(1):
        return module.section()


def rewrite(name: str, text: str) -> None:
    print(text, flush=True)
    between = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(between.sub(lambda _: f"{text}\n", PAGE.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    sections = re.findall(r"<!-- (?!end |machine )(\w+) -->", PAGE.read_text("utf-8"))
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"No section {unknown.pop()!r}. Choose from {', '.join(sections)}.")
    rewrite("machine", isolated(machine))
    for section in sys.argv[1:] or sections:
        rewrite(section, measure(section))
