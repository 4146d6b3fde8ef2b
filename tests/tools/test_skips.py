"""What ctest shows for a file of pytest tests, run with the very command and properties that this file has."""

import json
import os
import re
import subprocess

import pytest
from harness import BIN, run, write

PASSES = "def test_passes(): pass\n"
FAILS = "def test_fails(): assert False\n"
SKIPS = "@pytest.mark.skipif(True, reason='no tool')\ndef test_skips(): pass\n"
EXPECTS_FAILURE = "@pytest.mark.xfail\ndef test_known(): assert False\n"


def write_ctest_file(test_file: os.PathLike[str]) -> None:
    # From a file of its own, so that ctest leaves the log of the run that this is part of alone.
    write("CTestTestfile.cmake", f"include([[{BIN.parent}/tests/tools/CTestTestfile.cmake]])\n")
    (test,) = json.loads(run("ctest", "--show-only=json-v1", "-R", r"^tools\.skips$").stdout)["tests"]
    command = " ".join(f"[[{part}]]" for part in [*test["command"][:-1], test_file])
    lines = [f"add_test(sample {command})"]
    for entry in test["properties"]:
        value = ";".join(entry["value"]) if isinstance(entry["value"], list) else entry["value"]
        lines.append(f"set_tests_properties(sample PROPERTIES {entry['name']} [[{value}]])")
    write("CTestTestfile.cmake", "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("tests", "no_skips", "shown"),
    [
        (PASSES, "1", "Passed"),
        (PASSES + SKIPS, "", "Skipped"),
        (PASSES + EXPECTS_FAILURE, "", "Skipped"),
        (FAILS + SKIPS, "", "Failed"),
        (PASSES + SKIPS, "1", "Failed"),
    ],
    ids=["pass", "skip", "expected failure", "skip and failure", "skip in CI"],
)
def test_a_skip_never_shows_as_a_pass_and_never_hides_a_failure(tests: str, no_skips: str, shown: str) -> None:
    write_ctest_file(write("test_sample.py", "import pytest\n" + tests).resolve())
    done = subprocess.run(["ctest"], capture_output=True, text=True, env=os.environ | {"VGEO_NO_SKIPS": no_skips})
    assert re.findall(r"Test +#1: sample [. *]+(\w+)", done.stdout) == [shown], done.stdout + done.stderr
