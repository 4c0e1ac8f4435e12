"""`device="cuda"` and `--device cuda`, each in a process of its own, on the mock driver."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tightmc

PACKAGE = Path(tightmc.__file__).parent
MOCK = PACKAGE.parents[1] / "tests/cuda/mock/libmock_cuda.so"
SCRIPT = """
import json, sys, tightmc
for result in tightmc.price([json.loads(line) for line in sys.stdin], device="cuda"):
    print(json.dumps(result))
"""
COMMANDS = {
    "python": [sys.executable, "-c", SCRIPT],
    "program": [PACKAGE / "tightmc", "price", "-", "--device", "cuda", "--format", "json"],
}


def run(interface, book, driver, **variables):
    return subprocess.run(
        COMMANDS[interface],
        input="\n".join(map(json.dumps, book)),
        env=os.environ | {"TIGHTMC_LIBCUDA": str(driver), "TIGHTMC_LIBNVRTC": str(driver)} | variables,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("interface", COMMANDS)
def test_without_a_driver_the_error_says_what_is_missing(interface, call):
    outcome = run(interface, [call], "no-such-driver.so")
    assert outcome.returncode != 0
    assert outcome.stdout == ""
    assert "device is cuda, but NVIDIA's driver cannot be loaded" in outcome.stderr


@pytest.mark.skipif(not MOCK.exists(), reason="the mock driver is only in a build with tests")
@pytest.mark.parametrize("interface", COMMANDS)
def test_a_book_compiles_once_launches_once_and_names_its_device(interface, asian, call, tmp_path):
    asian["method"] = {"paths": 64, "techniques": []}
    book = [asian | {"product": asian["product"] | {"strike": 50 + i}} for i in range(40)] + [call]
    log = tmp_path / "calls"
    outcome = run(interface, book, MOCK, MOCK_CUDA_LOG=str(log))
    assert outcome.returncode == 0, outcome.stderr
    results = [json.loads(line) for line in outcome.stdout.splitlines()]
    assert [result["device"] for result in results] == ["cuda"] * 40 + ["cpu"]
    expected = [result["price"] for result in tightmc.price(book)]
    assert [result["price"] for result in results] == pytest.approx(expected, rel=1e-11)
    calls = log.read_text().split()
    assert calls.count("nvrtcCompileProgram") == 1
    assert calls.count("cuLaunchKernel") == 2  # One simulates, and one adds up.
