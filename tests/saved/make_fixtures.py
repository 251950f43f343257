"""Write the saved files of the current format version, and what they must predict.

    python tests/saved/make_fixtures.py

Run it once for each new version. Files of a released version never change, so it refuses to
replace them without --force. All the data is synthetic.
"""

import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from saved.samples import FROZEN, answers, fitted, sample, schema

import pbsc
from pbsc.io._models._archive import VERSION


def main():
    folder = Path(__file__).parent / f"v{VERSION}"
    if folder.exists() and "--force" not in sys.argv:
        sys.exit(f"{folder} exists. If this version was never released, pass --force.")
    folder.mkdir(exist_ok=True)
    expected = {}
    for case, (_, kind, _) in FROZEN.items():
        pbsc.save(fitted(case), folder / f"{case}.pbsc")
        found = answers(fitted(case), sample(kind)[2])
        expected[case] = {"kind": kind} | {k: np.asarray(v).tolist() for k, v in found.items()}
    lines = (f"{json.dumps(case)}: {json.dumps(entry)}" for case, entry in expected.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (folder / "schema.json").write_text(json.dumps(schema(), indent=1) + "\n")


if __name__ == "__main__":
    main()
