"""Dicts, lists and DataFrames on their way to the library and back."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]
Columns = dict[str, Any]
Results = list[Record] | Columns
Request = Mapping[str, Any]
Errors = Literal["keep", "raise"]

_BATCHES_A_WORKER = 8
_MOST_IN_A_BATCH = 1000

# pandas.json_normalize spreads these dicts, whose keys are the caller's own, over columns.
_SPREAD = re.compile(r"(product\.parameters|product\.past_fixings(?=\.\d)|method\.greek_\w*tolerance)\.(.+)")


class Book(NamedTuple):
    """All that the library needs to work through some requests."""

    items: Sequence[Any]
    columns: list[str] | None  # If the items are rows of cells.
    before: int  # How many requests precede these.
    keep: Collection[str]
    threads: int
    device: str
    settings: dict[str, Any]
    as_columns: bool = False  # Whether the results are for a DataFrame.

    def batches(self, workers: int) -> Iterator[Book]:
        """Each runs on one thread, since a worker has a task for each of its threads."""
        size = min(len(self.items) // (workers * _BATCHES_A_WORKER) + 1, _MOST_IN_A_BATCH)
        for start in range(0, len(self.items), size):
            yield self._replace(
                items=self.items[start : start + size], before=start, threads=1, as_columns=False
            )


def is_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def is_one(requests: object) -> bool:
    return isinstance(requests, (dict, Mapping))


def book_of(requests: Any, keep: Collection[str], threads: int, settings: dict[str, Any]) -> Book:
    if not 0 <= threads <= 4096:
        raise _native.InputError(f"threads is {threads}; use 1 to 4096, or 0 for one on each core")
    device = settings.pop("device", "cpu")
    keep = [keep] if isinstance(keep, str) else keep
    if is_one(requests):
        return Book((requests,), None, 0, keep, threads, device, settings)
    if isinstance(requests, (list, tuple)):
        return Book(requests, None, 0, keep, threads, device, settings)
    if not is_frame(requests):
        raise TypeError(f"requests is a {type(requests).__name__}; use a dict, a list or a pandas DataFrame")
    requests = _with_ids(requests)
    columns = [str(name) for name in requests.columns]
    cells = requests.to_numpy(dtype=object, copy=True)
    cells[sys.modules["pandas"].isna(cells)] = None
    rows = cells.tolist()
    if "product" in columns and any(map(is_one, cells[:, columns.index("product")])):
        nested = [
            {key: cell for key, cell in zip(columns, row, strict=True) if cell is not None} for row in rows
        ]
        return Book(nested, None, 0, keep, threads, device, settings, as_columns=True)
    _gather(columns, rows)
    return Book(rows, columns, 0, keep, threads, device, settings, as_columns=True)


def _with_ids(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(id=frame.index) if frame.index.name == "id" and "id" not in frame else frame


def _gather(columns: list[str], rows: list[list[Any]]) -> None:
    """Moves the cells of each spread dict back into one column, and leaves their own empty and unnamed."""
    for source, spread in enumerate(list(map(_SPREAD.fullmatch, columns))):
        if not spread:
            continue
        name, (*outer, key) = spread[1], spread[2].split(".")
        columns[source] = "" if name in columns else name
        target = columns.index(name)
        for row in rows:
            cell, row[source] = row[source], None
            if cell is not None:
                place = row[target] = dict(row[target] or {})
                for each in outer:
                    place = place.setdefault(each, {})
                place[key] = cell


def answer(results: Results, requests: object, errors: Errors) -> Any:
    """A list, or a DataFrame of columns. Raises the first error of a lone request, or of any if asked to."""
    if errors not in ("keep", "raise"):
        raise ValueError(f"errors is {errors!r}; use 'keep' or 'raise'")
    if errors == "raise" or is_one(requests):
        for which, error in _errors_of(results):
            if isinstance(error, str):
                raise _native.InputError(error if is_one(requests) else f"request {which}: {error}")
    return results if isinstance(results, list) else _frame_of(results)


def _errors_of(results: Results) -> Iterable[tuple[object, object]]:
    if isinstance(results, list):
        return [(record["id"], record["error"]) for record in results if "error" in record]
    return zip(results["id"], results["error"], strict=True)


def _frame_of(columns: Columns) -> pd.DataFrame:
    import pandas as pd

    if "seed" in columns:  # A gap in the column would make floats of them.
        columns["seed"] = pd.array(
            [None if seed != seed else seed for seed in columns["seed"]], dtype="UInt64"
        )
    return pd.DataFrame(columns)


def align(results: pd.DataFrame, requests: pd.DataFrame, keep: Collection[str]) -> pd.DataFrame:
    """Gives back the caller's index, and the values of the columns that passed through as text."""
    results.index = requests.index
    requests = _with_ids(requests)
    for name in keep:
        if name in requests:
            results[f"tags_{name}" if f"tags_{name}" in results else name] = requests[name].array
    if "id" in requests and requests["id"].notna().all():
        results["id"] = requests["id"].array
    return results
