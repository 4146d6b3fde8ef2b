#!/usr/bin/env python3
"""Cooks on a Dask cluster: one vgcook for each stale asset, over a shared file system.

vgcook decides everything but where an asset cooks. A dry run here lists what is stale, the workers cook it, and a
last run here, which cooks nothing, gates the rest and prunes, reports and writes the depfile.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

EXIT_FAILED = 1
EXIT_INTERRUPTED = 130
POLL_SECONDS = 0.25
FETCH_SECONDS = 10  # A result that takes longer to fetch has died with its worker.
SUMMARY_ROWS = 20
OWN_FLAGS = (b"--json", b"--quiet", b"--in-farm")
# Dask takes a task that it has never run for half a second, and adds a core for each five seconds of waiting work.
TICKETS_PER_CORE = 10
MOST_CORES_ASKED_FOR = 256

Asset = dict[str, Any]  # An entry of "assets" in vgcook's JSON.


class FarmError(Exception):
    """The whole batch can't go on."""

    def __init__(self, message: str, exit_code: int = EXIT_FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def import_dask() -> Any:
    """Imported late: it takes a second, and a run with nothing to cook doesn't need it."""
    try:
        import distributed
    except ImportError:
        raise FarmError("vgcook-farm needs Dask: install the Python package 'distributed'") from None
    return distributed


# These functions run on workers. Dask sends their code along, so workers need no copy of this file.


def run_vgcook(
    program: str, arguments: list[bytes], folder: bytes, is_wanted: Callable[[], bool] = lambda: True
) -> tuple[int, str, str]:
    """The exit code, standard output and standard error.

    With --in-farm, vgcook ends when its standard input closes: when it is no longer wanted, or this process dies.
    """
    their_end, our_end = os.pipe()
    with open(their_end, "rb") as lifeline, open(our_end, "wb") as hold:
        try:
            process = subprocess.Popen(
                [os.fsencode(program), *arguments],
                cwd=folder,
                stdin=lifeline,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            return EXIT_FAILED, "", str(error)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, complaint = process.communicate(timeout=POLL_SECONDS)
                return process.returncode, output, complaint
            if not is_wanted():
                hold.close()


def cook_on_worker(program: str, arguments: list[bytes], folder: bytes) -> tuple[int, str, str]:
    """Dask cancels the tasks of a driver that has gone, but leaves their threads running."""
    worker = import_dask().get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_vgcook(program, arguments, folder, lambda: task.state != "cancelled")


def probe_worker(default_program: str, folder: bytes) -> tuple[str, str, str, int]:
    """The worker's vgcook, what that says of its version, a name for the worker's set of cores, and their number."""
    program = os.environ.get("VGCOOK", default_program)
    _, version, complaint = run_vgcook(program, [b"--version"], folder)
    cores = sorted(os.sched_getaffinity(0))
    return program, version or complaint, f"{socket.gethostname()} {cores}", len(cores)


@dataclass
class Worker:
    slots: int
    probe: Any  # A future of probe_worker, until it has been judged.
    usable: bool = False
    program: str = ""
    machine: str = ""
    cores: int = 1


@dataclass
class Job:
    asset: Asset
    deaths: int = 0
    worker: str = ""
    future: Any = None


@dataclass
class Log:
    """Tells people how the assets go, in vgcook's words."""

    quiet: bool
    start: float = field(default_factory=time.monotonic)
    bar_is_shown: bool = False

    def say(self, message: str, kind: str = "") -> None:
        if self.quiet and kind != "error":
            return
        text = "".join(letter if letter.isprintable() else "?" for letter in message)
        print(("\r\x1b[K" if self.bar_is_shown else "") + (f"{kind}: " if kind else "") + text, file=sys.stderr)
        self.bar_is_shown = False

    def ended(self, asset: Asset) -> None:
        for warning in asset["warnings"]:
            self.say(f"{asset['input']}: {warning}", "warning")
        if asset["status"] == "failed":
            self.say(asset["error"], "error")
            return
        for note in asset["notes"]:
            self.say(f"{asset['input']}: {note}", "note")
        how = "from the cache" if asset["from_cache"] else f"{asset['seconds']:.2f} s"
        self.say(f"cooked {asset['input']} -> {asset['output']} ({how}, on {asset['worker']})")

    def progress(self, fraction: float, text: str) -> None:
        if self.quiet or not sys.stderr.isatty():
            return
        seconds = time.monotonic() - self.start
        left = f", {seconds * (1 - fraction) / fraction:.0f} s left" if fraction > 0 else ""
        bar = ("#" * int(20 * fraction)).ljust(20, ".")
        print(f"\r\x1b[K[{bar}] {fraction:4.0%}  {text}{left}", end="", file=sys.stderr, flush=True)
        self.bar_is_shown = True

    def summary(self, assets: list[Asset]) -> None:
        worked = [asset for asset in assets if asset["status"] != "unchanged"]
        worked.sort(key=lambda asset: (asset["status"] != "failed", -asset["seconds"]))
        if len(worked) > 1:
            width = max(len(asset["input"]) for asset in worked[:SUMMARY_ROWS])
            self.say(f"{'Asset':{width}}  Status  {'Triangles':>11}  {'Time':>9}  Warnings")
            for asset in worked[:SUMMARY_ROWS]:
                figures = f"{asset['source_triangles'] or 0:11,}  {asset['seconds']:7.2f} s  {len(asset['warnings']):8}"
                self.say(f"{asset['input']:{width}}  {asset['status']}  {figures}")
        counts = Counter(asset["status"] for asset in assets)
        totals = ", ".join(f"{counts[status]} {status}" for status in ("cooked", "unchanged", "failed"))
        self.say(f"{totals}, in {time.monotonic() - self.start:.1f} s")


class Dispatcher:
    """Hands each job to one worker by name. Only so is the order kept, and no worker used before it was checked."""

    def __init__(self, client: Any, options: argparse.Namespace, plan: dict[str, Any], log: Log) -> None:
        self.client = client
        self.options = options
        self.log = log
        self.arguments = [unquote_to_bytes(argument) for argument in plan["asset_arguments"]]
        self.version: str = plan["cooker_version"]
        stale = [asset for asset in plan["assets"] if asset["status"] == "stale"]
        self.queue = deque(Job(asset) for asset in sorted(stale, key=lambda asset: -asset["source_bytes"]))
        self.total_bytes = sum(asset["source_bytes"] + 1 for asset in stale)
        self.done_bytes = 0
        self.running: list[Job] = []
        self.workers: dict[str, Worker] = {}
        self.tickets: list[Any] = []
        self.results: dict[str, Asset] = {}

    def run(self) -> dict[str, Asset]:
        """The result for each stale asset, by its escaped output."""
        last_usable = time.monotonic()
        while self.queue or self.running:
            self.meet_workers()
            self.collect()
            self.dispatch()
            self.ask_for_workers()
            usable = sum(worker.usable for worker in self.workers.values())
            if usable:
                last_usable = time.monotonic()
            elif time.monotonic() - last_usable > self.options.wait and not self.probes():
                self.fail_the_rest(f"no worker with this cooker's version came in {self.options.wait:g} s")
            total = len(self.results) + len(self.queue) + len(self.running)
            self.log.progress(self.done_bytes / self.total_bytes, f"{len(self.results)} of {total}, {usable} workers")
            self.wait()
        return self.results

    def submit(self, address: str, function: Any, *arguments: Any) -> Any:
        return self.client.submit(function, *arguments, os.getcwdb(), workers=[address], pure=False)

    def ask_for_workers(self) -> None:
        """An autoscaling cluster grows with the tasks that wait, and ours wait here. Tasks that no worker may run
        stand for them."""
        wanted = TICKETS_PER_CORE * min(len(self.queue), MOST_CORES_ASKED_FOR)
        del self.tickets[wanted:]  # Dask forgets a task whose future is gone.
        missing = range(wanted - len(self.tickets))
        if missing:
            self.tickets += self.client.map(abs, missing, workers=["vgcook-farm-nobody"], pure=False)

    def probes(self) -> list[Any]:
        return [worker.probe for worker in self.workers.values() if worker.probe is not None]

    def wait(self) -> None:
        futures = [job.future for job in self.running] + self.probes()
        if futures:
            with contextlib.suppress(TimeoutError, import_dask().CancelledError):
                import_dask().wait(futures, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
        elif self.queue:
            time.sleep(POLL_SECONDS)

    def meet_workers(self) -> None:
        self.workers = {
            address: self.workers.get(address) or Worker(slots, self.submit(address, probe_worker, self.options.vgcook))
            for address, slots in self.client.nthreads().items()
        }
        for address, worker in self.workers.items():
            if worker.probe is None or not worker.probe.done():
                continue
            try:
                worker.program, said, worker.machine, worker.cores = worker.probe.result(timeout=FETCH_SECONDS)
            except Exception as error:  # noqa: BLE001 - Dask raises whatever became of the worker.
                said = repr(error)
            worker.probe = None
            worker.usable = self.version in said.splitlines()
            if not worker.usable:
                found = " ".join(said.split())
                self.log.say(f"worker {address} is refused: it gives '{found}', not '{self.version}'", "warning")

    def dispatch(self) -> None:
        busy = Counter(job.worker for job in self.running)
        free = [
            (slot, address)
            for address, worker in self.workers.items()
            if worker.usable
            for slot in range(busy[address], worker.slots)
        ]
        for _, address in sorted(free)[: len(self.queue)]:
            job = self.queue.popleft()
            job.worker = address
            job.future = self.submit(address, cook_on_worker, self.workers[address].program, self.arguments_for(job))
            self.running.append(job)

    def arguments_for(self, job: Job) -> list[bytes]:
        worker = self.workers[job.worker]
        sharing = sum(other.slots for other in self.workers.values() if other.machine == worker.machine)
        path = {key: unquote_to_bytes(escaped) for key, escaped in job.asset["escaped"].items()}
        source = b"./" + path["input"] if path["input"].startswith((b"-", b"@")) else path["input"]
        places = [b"--output=" + path["output"], b"--output-root=" + path["output_root"]]
        # A --jobs among the user's arguments comes later, and wins.
        return [source, b"--jobs=%d" % max(worker.cores // sharing, 1), *places, *OWN_FLAGS, *self.arguments]

    def collect(self) -> None:
        for job in [job for job in self.running if job.future.done() or job.worker not in self.workers]:
            self.running.remove(job)
            try:
                if not job.future.done():
                    raise ConnectionError("it left the cluster")
                exit_code, output, complaint = job.future.result(timeout=FETCH_SECONDS)
            except Exception as error:  # noqa: BLE001 - As above.
                job.future.cancel()
                self.retry(job, str(error) or type(error).__name__)
                continue
            assets = json.loads(output).get("assets") if exit_code >= 0 and output else None
            if assets:
                # A dead worker's vgcook may have finished the job, so that the second found nothing to do.
                self.end(job, assets[0] | {"status": "failed" if exit_code else "cooked"})
            elif exit_code < 0:
                self.retry(job, f"vgcook got signal {-exit_code}")
            else:
                self.fail(job, complaint.strip())

    def retry(self, job: Job, cause: str) -> None:
        job.deaths += 1
        if job.deaths > self.options.retries:
            self.fail(job, f"lost its worker {job.deaths} times, last {job.worker}: {cause}")
        else:
            self.log.say(f"{job.asset['input']}: lost worker {job.worker} ({cause}); trying again", "warning")
            self.queue.appendleft(job)

    def fail(self, job: Job, cause: str) -> None:
        self.end(job, job.asset | {"status": "failed", "error": f"{job.asset['input']}: {cause}"})

    def fail_the_rest(self, cause: str) -> None:
        while self.queue:
            self.fail(self.queue.popleft(), cause)

    def end(self, job: Job, result: Asset) -> None:
        result |= {"input": job.asset["input"], "worker": job.worker or None}
        self.results[job.asset["escaped"]["output"]] = result
        self.done_bytes += job.asset["source_bytes"] + 1
        self.log.ended(result)


@contextlib.contextmanager
def connect(options: argparse.Namespace) -> Iterator[Any]:
    dask = import_dask()
    logging.getLogger("distributed").setLevel(logging.ERROR)
    with contextlib.ExitStack() as stack:
        if options.scheduler:
            files = {"tls_ca_file": options.tls_ca_file, "tls_client_cert": options.tls_cert}
            tls = (
                dask.Security(**files, tls_client_key=options.tls_key, require_encryption=True)
                if any(files.values())
                else None
            )
            try:
                client = dask.Client(options.scheduler, security=tls)
            except (OSError, ValueError, RuntimeError, TypeError) as error:
                lacks_tls = options.scheduler.startswith("tls://") and tls is None
                cause = "give --tls-ca-file and --tls-cert" if lacks_tls else error
                raise FarmError(f"can't join the scheduler at {options.scheduler}: {cause}") from None
        else:
            # Dask opens HTTP ports even with no dashboard, and on every interface unless it is given an address.
            # Its workers can be threads, since all the work happens in vgcook's processes.
            cluster = dask.LocalCluster(
                n_workers=options.workers,
                threads_per_worker=1,
                processes=False,
                protocol="tcp",
                host="127.0.0.1",
                scheduler_port=0,
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                silence_logs=logging.ERROR,
            )
            client = dask.Client(stack.enter_context(cluster))
        yield stack.enter_context(client)


def run_here(options: argparse.Namespace, arguments: list[str]) -> dict[str, Any]:
    exit_code, output, complaint = run_vgcook(options.vgcook, [*map(os.fsencode, arguments), *OWN_FLAGS], os.getcwdb())
    if not output:
        raise FarmError(" ".join(complaint.split()), exit_code if exit_code > 0 else EXIT_FAILED)
    result: dict[str, Any] = json.loads(output)
    if result["error"] and not result.get("assets"):
        raise FarmError(result["error"], exit_code)
    return result


def cook(options: argparse.Namespace, arguments: list[str], log: Log) -> dict[str, Any]:
    plan = run_here(options, [*arguments, "--dry-run"])
    cooked: dict[str, Asset] = {}
    if any(asset["status"] == "stale" for asset in plan["assets"]):
        with connect(options) as client:
            try:
                cooked = Dispatcher(client, options, plan, log).run()
            except OSError as error:
                raise FarmError(f"lost the scheduler: {error}") from None
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(json.dumps(cooked), file=file, flush=True)
        result = run_here(options, [*arguments, "--no-cook", f"--farm-results={file.name}"])
    for index, asset in enumerate(result["assets"]):
        output = asset["escaped"]["output"]
        if output not in cooked and asset["status"] == "failed":
            log.ended(asset)
        result["assets"][index] = cooked.get(output, asset | {"worker": None})
        del result["assets"][index]["escaped"]
    for path in result["pruned"]:
        log.say(f"pruned {path}")
    log.summary(result["assets"])
    return result


def find_vgcook() -> str:
    beside = Path(__file__).resolve().with_name("vgcook")
    return os.environ.get("VGCOOK") or (str(beside) if beside.exists() else "vgcook")


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="vgcook-farm",
        usage="%(prog)s INPUT... [-o PATH] [vgcook's options] [--scheduler ADDRESS]",
        description="Cooks stale assets on a Dask cluster. Every other argument means what it does to vgcook.",
        epilog="Workers must see the inputs, outputs and cache under the same paths. Each runs the vgcook that its "
        "variable VGCOOK names, or else the one at this machine's path.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--scheduler", metavar="ADDRESS", help="join this cluster (default: start one on 127.0.0.1)")
    add("--workers", metavar="COUNT", type=int, default=len(os.sched_getaffinity(0)), help="of a local cluster")
    add("--vgcook", metavar="PROGRAM", default=find_vgcook(), help="(default: %(default)s)")
    add("--retries", metavar="COUNT", type=int, default=2, help="for an asset whose worker dies (default: 2)")
    add("--wait", metavar="SECONDS", type=float, default=300, help="for a usable worker (default: 300)")
    add("--tls-ca-file", metavar="FILE", help="the cluster's certificate authority")
    add("--tls-cert", metavar="FILE", help="this client's certificate")
    add("--tls-key", metavar="FILE", help="its key, unless the certificate's file holds it")
    add("--json", action="store_true", help="print one JSON object on standard output")
    add("-q", "--quiet", action="store_true", help="print errors only")
    options, arguments = parser.parse_known_args()
    if "--watch" in arguments or not arguments or arguments[0] in ("info", "verify", "extract", "trim"):
        parser.error("give inputs to cook once; for anything else, use vgcook")
    if options.workers < 1 or options.retries < 0:
        parser.error("--workers must be at least 1, and --retries at least 0")
    if any((options.tls_ca_file, options.tls_cert, options.tls_key)) and not all(
        (options.tls_ca_file, options.tls_cert, options.scheduler)
    ):
        parser.error("TLS needs --scheduler, --tls-ca-file and --tls-cert")
    for file in filter(None, (options.tls_ca_file, options.tls_cert, options.tls_key)):
        if not os.path.isfile(file):
            parser.error(f"{file}: no such file")
    program = shutil.which(options.vgcook)
    if program is None:
        parser.error(f"can't find the program {options.vgcook}; name it with --vgcook")
    options.vgcook = os.path.abspath(program)
    return options, arguments


def main() -> int:
    options, arguments = parse_arguments()
    if {"-n", "--dry-run", "--version", "--no-cook"} & set(arguments):
        flags = ["--json"] * options.json + ["--quiet"] * options.quiet
        return subprocess.run([options.vgcook, *arguments, *flags], check=False).returncode
    log = Log(options.quiet)
    try:
        result = cook(options, arguments, log)
        failed = result["error"] or any(asset["status"] == "failed" for asset in result["assets"])
        exit_code = EXIT_FAILED if failed else 0
    except FarmError as error:
        result, exit_code = {"assets": [], "error": str(error)}, error.exit_code
    except KeyboardInterrupt:
        result, exit_code = {"assets": [], "error": "interrupted; the next run goes on from here"}, EXIT_INTERRUPTED
    if result["error"]:
        log.say(result["error"], "error")
    if options.json:
        print(json.dumps(result, indent=2))
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
