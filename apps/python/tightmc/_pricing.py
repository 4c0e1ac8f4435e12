"""Prices and scenarios."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from . import _books, _native
from ._books import Book, Errors, Record, Request, Results
from ._cluster import Executor, Workers

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from ._options import PriceOptions, Rungs, ScenarioOptions


@overload
def price(requests: pd.DataFrame, **options: Unpack[PriceOptions]) -> pd.DataFrame: ...
@overload
def price(requests: Request, **options: Unpack[PriceOptions]) -> Record: ...
@overload
def price(requests: Sequence[Request], **options: Unpack[PriceOptions]) -> list[Record]: ...
def price(
    requests: Any,
    *,
    check: bool = False,
    total: bool = False,
    errors: Errors = "keep",
    keep: Collection[str] = (),
    threads: int = 0,
    executor: Executor | None = None,
    **settings: Any,
) -> Any:
    """Prices a request, a list of them, or a DataFrame with one in each row, and answers in kind.

    A lone request that cannot be priced raises InputError. In a list or a DataFrame it gets the status
    "error", unless `errors` is "raise". `check` adds the closed form, `total` appends a book's totals, and
    `keep` names columns to pass through. `executor` spreads the work, with the same bits. The settings are
    `greeks`, any key of `method`, `device`, and the files `market` and `fixings`.
    """
    book = _books.book_of(requests, keep, threads, settings)
    workers = None if executor is None else Workers(executor)
    alone = _books.is_one(requests)
    if workers and not total and len(book.items) > max(1, workers.count // 2):
        results = _price_in_batches(book, workers, check)
    else:
        results = _native.price(book, workers, check, total and not alone)
    answer = _books.answer(results, requests, errors)
    if alone:
        return answer[0]
    return _books.align(answer, requests, book.keep) if book.as_columns and not total else answer


def _price_in_batches(book: Book, workers: Workers, check: bool) -> Results:
    batches = workers.run(partial(_price_batch, batch, check) for batch in book.batches(workers.count))
    records = [record for batch in batches for record in batch]
    return _native.tabulate(records) if book.as_columns else records


def _price_batch(batch: Book, check: bool) -> Any:
    return _native.price(batch, None, check, False)


@overload
def scenarios(requests: pd.DataFrame, **options: Unpack[ScenarioOptions]) -> pd.DataFrame: ...
@overload
def scenarios(requests: Request | Sequence[Request], **options: Unpack[ScenarioOptions]) -> list[Record]: ...
def scenarios(
    requests: Any,
    *,
    spot: Rungs = (),
    volatility: Rungs = (),
    time: Rungs = (),
    total: bool = False,
    errors: Errors = "keep",
    keep: Collection[str] = (),
    threads: int = 0,
    executor: Executor | None = None,
    **settings: Any,
) -> Any:
    """Reprices on every combination of the shifts, on common draws: a record for each trade and shift.

    `spot` shifts are relative, `volatility` shifts are added, and `time` is in years or in days such as "7d".
    Totals follow if there are several trades. The rest is as for price().
    """
    book = _books.book_of(requests, keep, threads, settings)
    workers = None if executor is None else Workers(executor)
    results = _native.scenarios(book, workers, _typed(spot), _typed(volatility), _typed(time), total)
    return _books.answer(results, requests, errors)


def _typed(rungs: Rungs) -> str:
    return (
        " ".join(map(str, rungs))
        if isinstance(rungs, Collection) and not isinstance(rungs, str)
        else str(rungs)
    )
