import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VGCOOK_CACHE", raising=False)
    monkeypatch.delenv("VGCOOK", raising=False)


@pytest.fixture
def start() -> Iterator[Callable[..., subprocess.Popen[str]]]:
    """Starts programs, each in a process group that ends with the test."""
    started: list[subprocess.Popen[str]] = []

    def start_one(*command: object, **options: Any) -> subprocess.Popen[str]:
        # A test run in the background inherits an ignored Ctrl-C.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([str(part) for part in command], text=True, start_new_session=True, **options))
        return started[-1]

    yield start_one
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        with process:  # Closes its pipes and waits for it.
            pass
