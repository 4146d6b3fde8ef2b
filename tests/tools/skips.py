"""A pytest plugin that keeps a skipped test from showing as passed in ctest, which sees only a whole file's exit code.

A pattern on pytest's output would not do: ctest would show a file with a skip and a failure as skipped.
"""

import os

import pytest

SKIP_RETURN_CODE = 77  # As in tests/CMakeLists.txt.


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus != pytest.ExitCode.OK or not reporter.stats.keys() & {"skipped", "xfailed"}:
        return
    if os.environ.get("VGEO_NO_SKIPS"):
        reporter.write_line("\nVGEO_NO_SKIPS is set, so a skipped test fails the run. Install what it lacks.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    else:
        session.exitstatus = SKIP_RETURN_CODE
