"""Studies, backtests and calibration."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _books, _native
from ._books import Errors, Record, Request

if TYPE_CHECKING:
    import pandas as pd

    Table = str | os.PathLike[str] | pd.DataFrame
    History = Table | pd.Series[float] | Mapping[Any, float]


@overload
def study(requests: pd.DataFrame, **options: Any) -> pd.DataFrame: ...
@overload
def study(requests: Request | Sequence[Request], **options: Any) -> list[Record]: ...
def study(requests: Any, *, errors: Errors = "keep", threads: int = 0, **options: Any) -> Any:
    """Prices each request over many seeds with each technique: a record for each request and technique.

    The options are `runs`, `paths`, `techniques` (a list of stacks), `standard_sweeps`, `sweep_strike`,
    `sweep_volatility`, `sweep_expiry` and `sweep_paths`.
    """
    results = _native.study(_books.book_of(requests, (), threads, {}), options)
    return _books.answer(results, requests, errors)


def backtest(
    request: Request,
    history: History | None = None,
    *,
    column: str = "",
    start: object = None,
    end: object = None,
    volatility_history: History | None = None,
    threads: int = 0,
    **options: Any,
) -> Record:
    """Sells the request's option again and again along a history of prices, and hedges it.

    A history is a CSV file, a DataFrame, a Series by date, or a dict by date. `column` chooses among its
    prices, and `start` and `end` among its dates. The other options are the command's flags.
    """
    given = {
        "history": _dated(history, column),
        "volatility_history": _dated(volatility_history, ""),
        "from": start,
        "to": end,
    }
    options.update({key: value for key, value in given.items() if value is not None})
    return _native.backtest(request, options, threads)


def calibrate(
    quotes: Table | Sequence[Mapping[str, float]],
    spot: float,
    *,
    dividend_yield: float = 0,
    rate: float | None = None,
) -> Record:
    """Fits Heston to quotes that have `days` or `expiry`, `strike`, `implied_vol` and `zero_rate`.

    `rate` serves those with no `zero_rate`. The result's `model` is ready for a request.
    """
    table = _table(quotes)
    rows = quotes if table is None else _native.read_quotes(table, rate)
    return _native.calibrate({"spot": spot, "dividend_yield": dividend_yield, "rate": rate, "quotes": rows})


def _table(source: Any) -> str | bytes | None:
    """A path, or a DataFrame as the bytes of a file, so that both meet the same reader."""
    if _books.is_frame(source):
        index = source.index.name or (None if source.index.dtype.kind in "iu" else "date")
        text: str = source.to_csv(index=index is not None, index_label=index)
        return text.encode()
    return os.fsdecode(source) if isinstance(source, (str, os.PathLike)) else None


def _dated(history: Any, column: str) -> Record | None:
    if history is None:
        return None
    if (table := _table(history)) is not None:
        history = _native.read_history(table, column)
    elif hasattr(history, "dropna"):
        history = history.dropna()
    elif not isinstance(history, Mapping):
        raise TypeError(
            f"a history is a {type(history).__name__}; use a file, a DataFrame, a Series or a dict"
        )
    return {"dates": list(history.keys()), "values": [value for _, value in history.items()]}
