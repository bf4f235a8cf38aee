"""Runs the races of some files whose titles match a pattern, and prints rows of a Markdown table.

Each of those files has a `races()` that yields (title, function that sets up a Race).
"""

import importlib
import re
import sys
from pathlib import Path

import harness


def show(seconds):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)):
        if seconds >= 0.9995 * scale or unit == "ns":
            return f"{seconds / scale:.3g} {unit}"


def main(files, pattern):
    failures = 0
    for file in sorted(Path(__file__).parent.glob(files), reverse=True):
        for title, set_up in importlib.import_module(file.stem).races():
            if not re.search(pattern, title):
                continue
            try:
                race = set_up()
            except FileNotFoundError as missing:
                print(f"skipped {title}: {missing}", file=sys.stderr)
                continue
            (ours, theirs), answers = harness.run(race)
            ratio = f"{theirs / ours:.1f}"
            if not race.agree(*answers):
                ratio = f"ANSWERS DIFFER: {answers}"
                failures += 1
            times = show(ours / race.items), race.peer_name, show(theirs / race.items)
            print("|", " | ".join((title, *times, ratio)), "|", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
