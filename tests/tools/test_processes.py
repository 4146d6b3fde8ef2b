"""Signals, a full disk, the terminal and --watch."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from harness import VGCOOK, Start, outputs, statuses, vgcook, vgcook_json, wait_until, write, write_model, write_png

SLOW_SIDE = 350  # Long enough to be caught in the act.


def busy_child(process: subprocess.Popen[str]) -> psutil.Process:
    parent = psutil.Process(process.pid)
    wait_until(lambda: any(child.cpu_times().user > 0.02 for child in parent.children()))
    return parent.children()[0]


def leftovers() -> list[Path]:
    return list(Path().rglob("*.tmp"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_batch_keeps_old_outputs_and_the_next_run_goes_on(start: Start, stop: signal.Signals) -> None:
    write_model("art/slow.gltf")
    write_model("art/done.gltf")
    vgcook("art", "-o", "out")
    old = outputs("out")
    write_model("art/slow.gltf", side=SLOW_SIDE)
    process = start(VGCOOK, "art", "-o", "out", "-j", "1")
    child = busy_child(process)
    process.send_signal(stop)
    assert process.wait() == -stop
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: child.status() == psutil.STATUS_ZOMBIE)
    assert outputs("out") == old and not leftovers()
    assert statuses("art", "-o", "out") == {"slow": "cooked", "done": "unchanged"}


def test_an_asset_whose_process_dies_fails_by_name(start: Start) -> None:
    write_model("art/slow.gltf", side=SLOW_SIDE)
    write_model("art/small.gltf")
    process = start(VGCOOK, "art", "-j", "1", "--json", stdout=subprocess.PIPE)
    busy_child(process).send_signal(signal.SIGSEGV)
    slow, small = json.loads(process.communicate()[0])["assets"]
    assert process.returncode == 1
    assert slow["error"].startswith("art/slow.gltf: its process crashed")
    assert small["status"] == "cooked"


def test_a_texture_saved_during_the_cook_is_not_missed(start: Start) -> None:
    write_model("a.gltf", side=SLOW_SIDE, texture="soil.png")
    write_png("soil.png", 1)
    process = start(VGCOOK, "a.gltf", "-j", "1")
    child = busy_child(process)
    wait_until(lambda: child.cpu_times().user > 0.1)
    write_png("soil.png", 2)
    assert process.wait() == 0
    vgcook("a.gltf")
    assert Path("soil.png").read_bytes() in Path("a.vgeo").read_bytes()


def test_a_full_disk_keeps_the_old_output() -> None:
    vgcook(write_model("a.gltf"))
    old = outputs(".")
    write_model("a.gltf", side=40)
    done = vgcook("a.gltf", expect=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "a.vgeo: can't write" in done.stderr
    assert outputs(".") == old and not leftovers()
    assert statuses("a.gltf") == {"a": "cooked"}


def test_an_old_temporary_file_is_swept_and_a_fresh_one_is_not() -> None:
    os.utime(write("out/.vgeo-1.tmp", ""), (1, 1))
    fresh = write("out/.vgeo-2.tmp", "")
    vgcook(write_model("a.gltf"), "-o", "out")
    assert leftovers() == [fresh]


def test_a_terminal_gets_bars_with_the_stage_then_a_table(start: Start) -> None:
    write_model("art/slow.gltf", side=SLOW_SIDE)
    write_model("art/small.gltf")
    ours, theirs = pty.openpty()
    start(VGCOOK, "art", "-j", "1", stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while block := terminal.read(4096):
            shown += block
    for text in (b"[###", b" build ", b" left ", b"0 of 2 done", b"On the GPU"):
        assert text in shown


def test_watching_cooks_each_finished_export(start: Start) -> None:
    log = Path("art/watch.log")
    write_model("art/a.gltf", texture="soil.png")
    write_png("art/soil.png", 1)
    with log.open("w") as file:
        process = start(VGCOOK, "art", "-o", "out", "--watch", "--settle", "0.1", "--prune", stderr=file)

    def wait_for(text: str, times: int = 1) -> None:
        wait_until(lambda: log.read_text().count(text) >= times)

    wait_for("cooked art/a.gltf")
    write_png("art/soil.png", 2)
    wait_for("cooked art/a.gltf", 2)

    # Half an OBJ file is a valid one, so only the open file says that more is coming.
    with open("art/b.obj", "w") as export:
        print("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", file=export, flush=True)
        time.sleep(0.8)
        assert not Path("out/b.vgeo").exists()
        print("v 1 1 1\nf 2 4 3", file=export)
    wait_for("cooked art/b.obj")
    assert vgcook_json("info", "out/b.vgeo")["source_triangles"] == 2

    write_model("staging/c.gltf").rename("art/c.gltf")
    wait_for("error: art/c.gltf")
    time.sleep(0.8)
    assert log.read_text().count("error: art/c.gltf") == 1
    Path("staging/c.bin").rename("art/c.bin")
    wait_for("cooked art/c.gltf")

    write("art/vgcook.toml", "mrege = true")
    wait_for("did you mean")
    write("art/vgcook.toml", "[[rule]]\nmatch = 'a.*'\nmerge = true")
    wait_for("cooked art/a.gltf", 3)
    Path("art/b.obj").unlink()
    wait_for("pruned out/b.vgeo")
    Path("out/a.vgeo").unlink()
    wait_for("cooked art/a.gltf", 4)
    assert log.read_text().count("cooked art/c.gltf") == 1
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
