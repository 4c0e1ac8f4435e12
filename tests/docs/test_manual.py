"""Follows the manual: every link, and every fenced example by the runner for its language."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from manual import PAGES, ROOT, anchors_of, examples_of, links_of

BUILD = Path(os.environ.get("TIGHTMC_BUILD", ROOT / "build"))

# An example that holds one of these is not run.
LEFT_OUT = {
    r"cuda|gpu-check": "it needs a GPU",
    r"\b(pip|micromamba|apt) ": "it installs packages",
    r"\bcmake |\.ci/run": "it makes a build of its own",
    r"dev bench|tightmc-bench": "it runs the benchmark",
    r"tcp://": "it needs a cluster",
}

# The program is built already, and these are its tests.
DEV = '#!/bin/sh\ncase $1 in run) shift && exec tightmc "$@" ;; build | test) ;; *) exit 2 ;; esac\n'

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(example CXX)
find_package(tightmc REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE tightmc::{library})
"""


class Reader:
    """Someone who has built the checkout, and tries one page's examples in order."""

    def __init__(self, folder):
        self.folder = folder
        self.names = {}
        self.script = None
        self.printed = None
        (folder / "data").symlink_to(ROOT / "data")
        (folder / "build").symlink_to(BUILD)
        (folder / "dev").write_text(DEV)
        (folder / "dev").chmod(0o755)

    def call(self, *words, typed=""):
        done = subprocess.run(words, input=typed, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        self.printed = done.stdout

    def run_sh(self, text):
        self.call("bash", "-euo", "pipefail", "-c", text)

    def run_csv(self, text):
        self.call("tightmc", "price", "-", typed=text)

    def run_payoff(self, text):
        """The next request prices it."""
        self.script = text

    def run_json(self, text):
        first, _ = json.JSONDecoder().raw_decode(text)
        if self.script:
            (self.folder / first["product"]["file"]).write_text(self.script)
            self.script = None
        self.call("tightmc", "validate" if "expected" in first else "price", "-", typed=text)

    def run_python(self, text):
        exec(text, self.names)

    def run_cpp(self, text):
        """A whole program is built on the installed library. A fragment is only read."""
        if "int main(" not in text:
            return
        library = "quantlib" if "tightmc/quantlib.hpp" in text else "tightmc"
        (self.folder / "example.cpp").write_text(text)
        (self.folder / "CMakeLists.txt").write_text(PROJECT.format(library=library))
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        self.call("cmake", "-B", "made", "-G", "Ninja", f"-Dtightmc_ROOT={self.folder}/prefix")
        self.call("cmake", "--build", "made")
        self.call("made/example")

    def run_cmake(self, text):
        """tests/package builds these."""

    def run_text(self, text):
        """What the last example printed, whose estimates may move by chance alone."""
        shown, printed = (re.findall(r"(\S+) (?:±|\+-) ([-+.e\d]+)", each) for each in (text, self.printed))
        for (value, error), (found, found_error) in zip(shown, printed, strict=True):
            chance = 5 * math.hypot(float(error), float(found_error))
            assert float(found) == pytest.approx(float(value), rel=1e-9, abs=chance), self.printed


def by_name(page):
    return page.name


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_a_page_has_a_title_and_its_links_lead_somewhere(page):
    assert page.read_text().startswith("# ")
    for link in links_of(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {ROOT / link.partition("#")[0] for link in links_of(PAGES[0])}


@pytest.mark.parametrize("page", PAGES, ids=by_name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    reader = Reader(tmp_path)
    left_out = False
    for example in examples_of(page):
        reasons = [reason for pattern, reason in LEFT_OUT.items() if re.search(pattern, example.text)]
        left_out = left_out if example.language == "text" else bool(reasons)  # Output goes with its example.
        print(example, "is left out" if left_out else "runs", *reasons, file=sys.stderr)
        if not left_out:
            getattr(reader, f"run_{example.language}")(example.text)
    assert reader.script is None, "no request prices the page's script"
