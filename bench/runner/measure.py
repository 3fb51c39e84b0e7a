"""Runs a workload on each system, each time in a process of its own."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

from places import DATA, ROOT
from programs import ON_REAL_JSON, TRACES, command, inputs_of, real_json_file, systems_of, trace_file
from results import AUNAR, Figure, Results, Stop

import bindings

# Aunar has this many times a peer's limit, since its own workloads are longer. To pass it is a failure.
AUNAR_PATIENCE = 40

Figures = dict[tuple[str, str], Figure]


def run_process(words: list[str], cpu_seconds: int, scale: int) -> subprocess.CompletedProcess[str]:
    """The limit is on processor time, so that a busy machine does not put a peer over it."""

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    environment = {**os.environ, **bindings.ENVIRONMENT, "AUNAR_TEST_DATA": str(DATA)}
    environment["AUNAR_BENCH_JSON"] = str(real_json_file(scale))
    return subprocess.run(
        words,
        cwd=ROOT / "build",
        env=environment,
        preexec_fn=set_limits,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )


def run_once(results: Results, workload: str, name: str, system: str, figures: Figures) -> Stop | None:
    """Adds a sample to `figures` for each that the process gives. `name` is the workload's input, if it has several."""
    if name in TRACES and not trace_file(name).is_file():
        reason = f"was skipped: {trace_file(name)} is missing (docs/performance.md says where to get it)"
        return Stop(workload, name, system, "skipped", reason)
    if workload in ON_REAL_JSON and not real_json_file(results.scale).is_file():
        return Stop(workload, name, system, "skipped", f"was skipped: {real_json_file(results.scale)} is missing")
    limit = results.limit_of(workload) * (AUNAR_PATIENCE if system == AUNAR else 1)
    words = [*command(system, workload), str(results.scale), *([name] if name else [])]
    process = run_process(words, limit, results.scale)
    out_of_time = process.returncode == -signal.SIGXCPU
    if process.returncode != 0 and not out_of_time:
        return Stop(workload, name, system, "failed", f"failed, with status {process.returncode}")

    for row in map(json.loads, process.stdout.splitlines()):
        if "skipped" in row:
            return Stop(workload, name, system, "skipped", f"was skipped: {row['skipped']}")
        measure = f"{name}/{row['measure']}" if name else row["measure"]
        figure = figures.setdefault((measure, system), Figure(workload, measure, system))
        figure.samples.append(row["value"])
        figure.at_most, figure.at_least = row.get("at_most"), row.get("at_least")
    if out_of_time:
        return Stop(workload, name, system, "failed" if system == AUNAR else "limit", f"passed the limit of {limit} s")
    return None


def run_workload(results: Results, workload: str, systems: list[str], once_over_seconds: int) -> None:
    """The systems take turns, so that a noisy spell falls on all of them.

    One that stops early is not run again. Nor is one that is slow, unless it is Aunar in a workload that has peers.
    """
    figures: Figures = {}
    for name in inputs_of(workload):
        going = list(systems)
        for run in range(1, results.runs + 1):
            for system in list(going):
                print(f"{workload} {name}".rstrip() + f": {system}, run {run}", end="", file=sys.stderr, flush=True)
                start = time.monotonic()
                stop = run_once(results, workload, name, system, figures)
                seconds = time.monotonic() - start
                print(f", {seconds:.1f} s", file=sys.stderr)
                if stop:
                    print(stop, file=sys.stderr)
                    results.stops.append(stop)
                always_repeated = system == AUNAR and len(systems_of(workload)) > 1
                if stop or (run == 1 and seconds > once_over_seconds and not always_repeated):
                    going.remove(system)
    results.figures += figures.values()
