import datetime
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import tightmc

BLACK_SCHOLES = 10.450583572185565  # Of the `call` fixture.
ENDLESS = {"paths": 5e10, "techniques": []}


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "tightmc", *arguments], capture_output=True, check=True)
    return done.stdout.decode()


def untimed(results):
    return [{**result, "seconds": 0} for result in results]


def test_a_dict_gives_a_dict_within_its_error_of_the_formula(call):
    result = tightmc.price(call, allow_exact=False, techniques=["antithetic"], greeks=["delta"], check=True)
    assert result["status"] == "ok"
    assert result["closed_form"] == pytest.approx(BLACK_SCHOLES, abs=1e-12)
    assert abs(result["price"] - BLACK_SCHOLES) < 4 * result["std_error"]
    delta = result["greeks"]["delta"]
    assert abs(delta["value"] - 0.6368306511756191) < 4 * delta["std_error"]


def test_a_list_gives_the_same_records_as_the_command(data):
    path = data / "examples" / "options.jsonl"
    requests = [json.loads(line) for line in path.read_text().splitlines()]
    printed = [json.loads(line) for line in command("price", path, "--format", "json").splitlines()]
    assert untimed(tightmc.price(requests)) == untimed(printed)
    assert tightmc.price([]) == []


def test_a_frame_gives_a_frame_on_its_index_with_the_prices_of_its_file(data):
    path = data / "books" / "desk.csv"
    book = pd.read_csv(path).iloc[::-1]
    book["desk"] = 7
    result = tightmc.price(book, keep=["desk"], paths=2048)
    printed = command("price", path, "--format", "json", "--paths", "2048").splitlines()
    assert list(result["price"]) == [json.loads(line)["price"] for line in reversed(printed)]
    assert result.index.equals(book.index)
    assert result["desk"].equals(book["desk"])
    assert tightmc.price(book.iloc[:0], keep=["desk"]).empty


def test_frames_of_nested_or_normalised_requests_are_priced(call, asian):
    def trade(**product):
        market = {"spot": 100, "date": "2027-03-15"}
        return {**call, "market": market, "product": {"expiry": "2027-06-15", **product}}

    source = "parameter strike; schedule days; pay max(average(spot(days)) - strike, 0)"
    rule = {"start": "2027-04-01", "end": "2027-06-01", "frequency": "monthly", "calendar": "TARGET"}
    seasoned = {"type": "asian", "right": "put", "strike": 100}
    requests = [
        call,
        {**asian, "greeks": ["delta"], "method": {"greek_tolerance": {"delta": 1e-3}}},
        trade(type="script", source=source, parameters={"strike": 99, "days": 3}),
        trade(type="script", source=source, parameters={"strike": 99, "days": rule}),
        trade(**seasoned, fixings=["2027-03-01", "2027-06-15"], past_fixings={"2027-03-01": 97}),
        trade(**seasoned, fixings=2, past_fixings=[97, 98]),
        trade(**seasoned, fixings=2, past_fixings={"count": 3, "average": 97}),
    ]
    expected = [result["price"] for result in tightmc.price(requests, errors="raise")]
    assert list(tightmc.price(pd.DataFrame(requests))["price"]) == expected
    assert list(tightmc.price(pd.json_normalize(requests))["price"]) == expected


def test_an_index_named_id_fixes_the_draws_as_the_column_does(asian):
    book = pd.json_normalize([{**asian, "id": 7}, {**asian, "id": 9}])
    by_column, by_index = tightmc.price(book), tightmc.price(book.set_index("id"))
    assert list(by_index["price"]) == list(by_column["price"])
    assert list(by_index["id"]) == list(by_index.index) == [7, 9]


def test_a_frames_bad_row_has_no_numbers_or_is_raised(call):
    book = pd.json_normalize([call, {**call, "market": {"spot": -1}}])
    untouched = book.copy()
    result = tightmc.price(book, seed=2**64 - 1)
    assert list(result["status"]) == ["ok", "error"]
    assert list(result["price"].isna()) == list(result["seed"].isna()) == [False, True]
    assert result["seed"][0] == 2**64 - 1
    assert tightmc.price(book.tail(1))["price"].dtype == float
    with pytest.raises(tightmc.InputError, match=r"request 2: market\.spot"):
        tightmc.price(book, errors="raise")
    assert book.equals(untouched)


def test_numpy_values_decimals_and_dates_mean_what_plain_ones_do(asian):
    def dated(spot, today, fixings):
        market = {"spot": spot, "date": today}
        return {**asian, "market": market, "product": {**asian["product"], "fixings": fixings}}

    days = ["2027-06-30", "2027-12-31"]
    results = tightmc.price(
        [
            dated(100, "2027-01-04", days),
            dated(np.int64(100), datetime.date(2027, 1, 4), np.array(days, dtype="datetime64[ns]")),
            dated(Decimal(100), pd.Timestamp("2027-01-04"), pd.to_datetime(days)),
            dated(np.array([100], dtype=np.float32), np.datetime64("2027-01-04"), tuple(days)),
        ],
        errors="raise",
    )
    assert len({result["price"] for result in results}) == 1
    assert tightmc.price(asian, seed=2**64 - 1)["seed"] == 2**64 - 1


def test_one_bad_request_raises_and_in_a_book_loses_no_other(call):
    bad = {**call, "model": {"type": "gbm", "volatilty": 0.2}}
    with pytest.raises(tightmc.InputError, match="did you mean volatility"):
        tightmc.price(bad)
    not_a_number = {**call, "method": {"tolerance": float("nan")}}
    results = tightmc.price([call, bad, None, not_a_number, call])
    assert [result["status"] for result in results] == ["ok", "error", "error", "error", "ok"]
    with pytest.raises(ValueError, match=r"request 2: .*volatilty"):
        tightmc.price([call, bad], errors="raise")


def test_misuse_is_an_ordinary_exception(call):
    with pytest.raises(TypeError, match="did you mean tolerance"):
        tightmc.price(call, tolerence=0.1)
    with pytest.raises(TypeError, match="a dict, a list or a pandas DataFrame"):
        tightmc.price("book.csv")
    with pytest.raises(tightmc.InputError, match=r'unknown column.* give keep="strke"'):
        tightmc.price(pd.DataFrame({"strke": [1]}))
    with pytest.raises(TypeError, match="the path of a file"):
        tightmc.price(call, market={"spot": 100})
    call["tags"] = call
    with pytest.raises(tightmc.InputError, match="nesting"):
        tightmc.price(call)


def test_totals_follow_the_book(call):
    results = tightmc.price([{**call, "quantity": 2}, {**call, "quantity": 3}], total=True)
    assert results[2]["value"] == pytest.approx(5 * BLACK_SCHOLES)


def test_scenarios_reprice_on_a_ladder(call):
    rows = tightmc.scenarios(call, spot=[-0.1, 0])
    assert [row["spot_shift"] for row in rows] == [-0.1, 0]
    lower = tightmc.price({**call, "market": {"spot": 90, "rate": 0.05}})["price"]
    assert rows[0]["price"] == pytest.approx(lower, abs=4 * rows[0]["std_error"] + 1e-9)
    assert len(tightmc.scenarios(pd.json_normalize([call]), time=["1d", "7d"], volatility=[0, 0.01])) == 4


def test_threads_may_call_at_once_and_get_the_same_bits(asian):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda threads: tightmc.price(asian, threads=threads)["price"], [0, 1, 2] * 4)
        assert len(set(results)) == 1


@pytest.mark.parametrize("trades", [1, 3])
def test_ctrl_c_ends_a_run_and_other_threads_run_meanwhile(asian, trades):
    # The timer's thread needs the GIL to send the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        tightmc.price([asian] * trades, **ENDLESS)
    signal.signal(signal.SIGINT, previous)
    assert tightmc.price(asian)["status"] == "ok"
