"""vgcook-farm with a real scheduler and workers, all on 127.0.0.1."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import psutil
import pytest
from harness import BIN, VGCOOK, Start, outputs, run, vgcook, wait_until, write, write_model, write_png

FARM = (sys.executable, BIN / "vgcook-farm")
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(autouse=True)
def art(in_empty_folder: None) -> None:
    for side in range(4, 10):
        write_model(f"art/$(hill) {side}.gltf", side=side)


def start_scheduler(start: Start, *options: str) -> tuple[subprocess.Popen[str], str]:
    scheduler = start(
        sys.executable,
        "-m",
        "dask",
        "scheduler",
        "--port",
        "0",
        "--scheduler-file",
        "scheduler.json",
        *LOOPBACK,
        *options,
    )
    wait_until(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().rstrip().endswith("}"))
    return scheduler, str(json.loads(Path("scheduler.json").read_text())["address"])


def start_worker(start: Start, address: str, program: Path, *options: str) -> subprocess.Popen[str]:
    command = (sys.executable, "-m", "dask", "worker", address, "--nthreads", "1", "--no-nanny", *LOOPBACK, *options)
    return start(*command, env=os.environ | {"VGCOOK": str(program)})


def wrapper(name: str, before_a_cook: str) -> Path:
    """A vgcook that first runs a line of shell."""
    path = write(name, f'#!/bin/sh\n[ "$1" = --version ] || {{ {before_a_cook}; }}\nexec "{VGCOOK}" "$@"\n')
    path.chmod(0o755)
    return path.resolve()


def farm(*arguments: object, expect: int = 0) -> Any:
    return json.loads(run(*FARM, *arguments, "--json", expect=expect).stdout)


def test_a_worker_killed_midway_changes_no_byte(start: Start) -> None:
    _, address = start_scheduler(start)
    # The victim hangs in its second cook, and the other starts none before that.
    victim = start_worker(start, address, wrapper("victim", "[ -e once ] && touch twice && sleep 300; touch once"))
    start_worker(start, address, wrapper("survivor", "until [ -e twice ]; do sleep 0.05; done"))
    options = (
        "--lock-border=off",
        "--lock-border",
        "--merge=off",
        "--cache",
        "cache",
        "--scheduler",
        address,
        "--json",
    )
    driver = start(*FARM, "art", "-o", "out", *options, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    wait_until(Path("twice").exists)
    os.killpg(victim.pid, signal.SIGKILL)
    output, log = driver.communicate(timeout=120)

    assert driver.returncode == 0, log
    assert "trying again" in log
    assets = json.loads(output)["assets"]
    assert {asset["status"] for asset in assets} == {"cooked"}
    assert len({asset["worker"] for asset in assets}) == 2
    vgcook("art", "-o", "local", "--lock-border")
    assert outputs("out") == outputs("local") and len(outputs("out")) == 6
    vgcook("art", "-o", "restored", "--lock-border", "--cache", "cache", "--no-cook")


def test_a_worker_of_another_version_is_refused(start: Start) -> None:
    _, address = start_scheduler(start)
    other = write("other", "#!/bin/sh\necho \"$1\" >>asked\necho 'cooker 0'\n")
    other.chmod(0o755)
    start_worker(start, address, other.resolve())
    driver = start(*FARM, "art", "-o", "out", "--scheduler", address, stderr=subprocess.PIPE)
    assert driver.stderr and "is refused: it gives 'cooker 0'" in driver.stderr.readline()
    assert (
        "no worker with this cooker's version"
        in farm("art", "--scheduler", address, "--wait", 0, expect=1)["assets"][0]["error"]
    )
    start_worker(start, address, VGCOOK)
    assert driver.wait(timeout=120) == 0
    assert set(Path("asked").read_text().split()) == {"--version"}


def test_a_local_cluster_listens_on_loopback_alone_and_cooks_the_largest_first(start: Start) -> None:
    write("art/bad.glb", "")
    held = wrapper("held", 'case "$*" in *--output=*) echo "$1" >>order; until [ -e go ]; do sleep 0.05; done; esac')
    options = ("--workers", 1, "--vgcook", held, "--report", "report.html", "--json")
    driver = start(*FARM, "art", "-o", "out", *options, stdout=subprocess.PIPE)
    wait_until(Path("order").exists)
    sockets = psutil.Process(driver.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    write("go", "")
    assets = json.loads(driver.communicate(timeout=120)[0])["assets"]

    assert driver.returncode == 1
    assert [asset["status"] for asset in assets] == ["cooked"] * 6 + ["failed"]
    assert "empty" in assets[-1]["error"]
    assert Path("order").read_text().splitlines() == [f"art/$(hill) {side}.gltf" for side in range(9, 3, -1)] + [
        "art/bad.glb"
    ]
    report = Path("report.html").read_text()
    assert (report.count("<section"), report.count(">cooked<"), report.count(">failed<")) == (7, 6, 1)
    assert "empty" in report and "--no-cook" not in report


def test_ctrl_c_and_a_lost_scheduler_end_the_run_with_a_message(start: Start) -> None:
    held = wrapper("held", 'case "$*" in *--output=*) : >began; exec sleep 300; esac')
    driver = start(*FARM, "art", "--workers", 1, "--vgcook", held, "--json", stdout=subprocess.PIPE)
    wait_until(Path("began").exists)
    os.killpg(driver.pid, signal.SIGINT)
    assert "interrupted" in json.loads(driver.communicate(timeout=60)[0])["error"]

    Path("began").unlink()
    scheduler, address = start_scheduler(start)
    start_worker(start, address, held)
    driver = start(*FARM, "art", "--scheduler", address, "--json", stdout=subprocess.PIPE, env=os.environ | IMPATIENT)
    wait_until(Path("began").exists)
    scheduler.kill()
    assert "lost the scheduler" in json.loads(driver.communicate(timeout=60)[0])["error"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_cluster_with_tls_is_joined_with_its_certificate(start: Start) -> None:
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem")
    run("openssl", "req", "-x509", *key, "-out", "cert.pem", "-subj", "/CN=farm")
    tls = ("--tls-ca-file", "cert.pem", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    _, address = start_scheduler(start, "--protocol", "tls", *tls)
    start_worker(start, address, VGCOOK, "--protocol", "tls", *tls)
    assert address.startswith("tls://127.0.0.1")
    assert "give --tls-ca-file" in farm("art", "--scheduler", address, expect=1)["error"]
    assert {asset["status"] for asset in farm("art", "--scheduler", address, *tls)["assets"]} == {"cooked"}


def test_with_nothing_stale_it_gates_and_prunes_without_a_cluster() -> None:
    vgcook("art", "-o", "out")
    Path("art/$(hill) 4.gltf").unlink()
    result = farm("art", "-o", "out", "--prune", "--max-triangles", 150, "--scheduler", "no such://protocol", expect=1)
    assert [asset["status"] for asset in result["assets"]] == ["unchanged"] * 4 + ["failed"]
    assert result["pruned"] == ["out/$(hill) 4.vgeo"]
    assert "--colour" in farm("art", "--colour", expect=2)["error"]


def test_names_that_are_not_utf8_cook_apart() -> None:
    for letter in (b"\xe8", b"\xe9"):
        shutil.copy("art/$(hill) 4.gltf", os.fsdecode(b"art/caf" + letter + b".gltf"))
    assets = farm("art", "-o", os.fsdecode(b"pr\xeat"), "--cache", os.fsdecode(b"r\xe9serve"), "--workers", 1)["assets"]
    assert [asset["status"] for asset in assets] == ["cooked"] * 8
    assert {b"caf\xe8.vgeo", b"caf\xe9.vgeo"} <= set(os.listdir(b"pr\xeat"))
    assert os.listdir(b"r\xe9serve")


def test_an_autoscaling_cluster_grows_from_no_worker() -> None:
    distributed = pytest.importorskip("distributed")
    # No cook starts before two workers have one each.
    held = wrapper(
        "held", 'case "$*" in *--output=*) : >began$$; until [ $(ls began* | wc -l) -ge 2 ]; do sleep 0.05; done; esac'
    )
    nowhere = "127.0.0.1:0"
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=nowhere,
        worker_dashboard_address=nowhere,
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", wait_count=100)
        assets = farm("art", "--scheduler", cluster.scheduler_address, "--vgcook", held, "--wait", 60)["assets"]
    assert {asset["status"] for asset in assets} == {"cooked"}
    assert len({asset["worker"] for asset in assets}) == 2


@pytest.mark.parametrize("remote", [False, True])
def test_cooks_end_with_a_killed_driver(start: Start, remote: bool) -> None:
    # The cook waits for a compressor that never ends.
    write_model("slow/a.gltf", texture=write_png("slow/a.png", 1).name)
    stuck = write("stuck", "#!/bin/sh\necho $PPID >cook.tmp; mv cook.tmp cook; exec sleep 300\n")
    stuck.chmod(0o755)
    place = ("--workers", "1")
    if remote:
        place = ("--scheduler", start_scheduler(start)[1])
        start_worker(start, place[1], VGCOOK)
    driver = start(*FARM, "slow", "--compressor", f"{stuck.resolve()} {{input.dds}} {{output.dds}}", *place)
    wait_until(Path("cook").exists)
    cook = psutil.Process(int(Path("cook").read_text()))
    driver.kill()
    wait_until(lambda: not cook.is_running())
