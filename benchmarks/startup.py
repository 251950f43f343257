"""Time `pbsc --help` against importing scikit-learn, each in a new process.

python benchmarks/startup.py
"""

import statistics
import subprocess
import sys
import time

from performance_parts.harness import table

REPEATS = 9
COMMANDS = {
    "import sklearn": ["-c", "import sklearn"],
    "pbsc --help": ["-m", "pbsc", "--help"],
    "pbsc fit --help": ["-m", "pbsc", "fit", "--help"],
}


def seconds(arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def section():
    # In turns, so that a busy machine slows all alike. The first round warms the caches.
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(1 + REPEATS)][1:]
    unit, *medians = (statistics.median(times) for times in zip(*rounds, strict=True))
    rows = zip(list(COMMANDS)[1:], medians, strict=True)
    header = "Command", "Time, relative to `import sklearn`"
    return table(header, [(f"`{name}`", f"{median / unit:.2f}") for name, median in rows])


if __name__ == "__main__":
    print(section())
