"""What every family's races share: lode's entry points, the public data, and the timing."""

import ctypes
import os
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np

BIN = Path(os.environ["LODE_BIN"])
DATA = Path(os.environ.get("LODE_DATA_DIR", Path(__file__).resolve().parents[3] / "shared/data"))
_library = ctypes.CDLL(str(BIN / "lode-race.so"))


def native(name, *arguments):
    """Calls a function of bench/race/*.cpp, which takes arrays in place and returns a double."""
    return prepared(name, *arguments)()


def prepared(name, *arguments):
    """That call with its arguments converted, which takes microseconds. The caller keeps the arrays."""

    def convert(argument):
        if isinstance(argument, np.ndarray):
            return ctypes.c_void_p(argument.ctypes.data)
        if isinstance(argument, float):
            return ctypes.c_double(argument)
        return argument if isinstance(argument, bytes) else ctypes.c_int64(argument)

    function = getattr(_library, name)
    function.restype = ctypes.c_double
    return partial(function, *map(convert, arguments))


@dataclass
class Race:
    """Two calls that do the same work. `agree` compares their answers."""

    peer_name: str
    lode: Callable[[], Any]
    peer: Callable[[], Any]
    agree: Callable[[Any, Any], bool]
    items: int = 1  # Times are shown for each of this many items.


def within(relative):
    return lambda ours, theirs: abs(ours - theirs) <= relative * abs(theirs)


def no_higher(relative):
    return lambda ours, theirs: ours <= theirs * (1 + relative)


def _best_time(call):
    time.sleep(0.25)  # Lets the other side's threads stop spinning.
    best, spent, runs = float("inf"), 0.0, 0
    while spent < 0.3 and runs < 200:
        start = time.perf_counter()
        answer = call()
        elapsed = time.perf_counter() - start
        best, spent, runs = min(best, elapsed), spent + elapsed, runs + 1
    return best, answer


def run(race):
    """The best times of up to three turns each, and the last answers."""
    best, answers, start = [float("inf")] * 2, [None] * 2, time.perf_counter()
    for _ in range(3):
        for side, call in enumerate((race.lode, race.peer)):
            elapsed, answers[side] = _best_time(call)
            best[side] = min(best[side], elapsed)
        if time.perf_counter() - start > 15:
            break
    return best, answers
