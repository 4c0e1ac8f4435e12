"""Python's side of the benchmark's `interfaces` section.

Reads a line for each case, {"request": ..., "calls": ..., "trades": ...}, and prints a line with
the CPU and wall seconds a trade of a dict, a list and a DataFrame.
"""

import json
import sys
import time
from collections.abc import Sequence
from typing import Any

import pandas as pd
import tightmc

RUNS = 3


def cost(calls: Sequence[Any], trades: int) -> tuple[float, float]:
    def run() -> tuple[float, float]:
        cpu, wall = time.process_time(), time.perf_counter()
        for requests in calls:
            tightmc.price(requests, errors="raise")
        return (time.process_time() - cpu) / trades, (time.perf_counter() - wall) / trades

    return min(run() for _ in range(RUNS))


with open(sys.argv[1]) as cases:
    for case in map(json.loads, cases):
        request, calls, trades = case["request"], case["calls"], case["trades"]
        book = [request] * trades
        print(
            *cost([request] * calls, calls), *cost([book], trades), *cost([pd.json_normalize(book)], trades)
        )
