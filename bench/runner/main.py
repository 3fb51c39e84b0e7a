"""Builds and runs the benchmarks, and shows Aunar's figures beside its peers' and its targets."""

import argparse
import json
import sys
import time
from pathlib import Path

import programs
from growth import growth_table
from measure import run_workload
from page import write_docs
from places import ROOT
from results import ALL_PEERS, AUNAR, Results
from table import table

import bindings

SYSTEMS = (AUNAR, *ALL_PEERS)
LAST_RUN = ROOT / "build/bench.json"
EPILOG = f"""workloads with peers, all of which `compared` names: {", ".join(programs.COMPARED)}.
The same in other languages, all of which `bindings` names: {", ".join(bindings.WORKLOADS)}.
Aunar's own: {", ".join(name for name in programs.SOURCES if name not in programs.COMPARED)}.
Example: scripts/bench churn one-edit --systems aunar,loro --runs 5"""


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of at least 1")
    return int(text)


def system_list(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in SYSTEMS]:
        raise argparse.ArgumentTypeError(f"no system is named {unknown[0]}; there are {', '.join(SYSTEMS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, epilog=EPILOG)
    add = parser.add_argument
    add("names", nargs="*", metavar="WORKLOAD", help="which to run (default: all)")
    add("--json", action="store_true", help="print only rows of workload, measure, system and value")
    add("--runs", type=positive, default=3, metavar="N", help="how many runs each median is of (default: 3)")
    add("--systems", type=system_list, default=SYSTEMS, metavar="A,B", help=f"of {','.join(SYSTEMS)} (default: all)")
    add("--scale", type=positive, default=1, metavar="N", help="run at N times the usual size")
    add("--limit", type=positive, metavar="SECONDS", help="of a peer's process (default: 15 × scale)")
    add("--once-over", type=positive, default=3, metavar="SECONDS", help="run a slower process once (default: 3)")
    add("--save", type=Path, default=LAST_RUN, metavar="FILE", help="for every sample (default: build/bench.json)")
    joined = "show a saved run, and run nothing; if repeated, each file replaces what it has of those before it"
    add("--from", dest="sources", type=Path, action="append", metavar="FILE", help=joined)
    add("--beside", type=Path, metavar="FILE", help="show how Aunar's figures grew since a run of a smaller --scale")
    add("--docs", action="store_true", help="also write docs/performance.md's tables and chart, and the README's table")
    add("--no-build", action="store_true", help="run the programs as they were last built")
    options = parser.parse_intermixed_args()

    names = [name.replace(" ", "-").replace("_", "-") for name in options.names] or ["compared", *programs.WORKLOADS]
    groups = {"compared": programs.COMPARED, "bindings": bindings.WORKLOADS}
    names = [each for name in names for each in groups.get(name, [name])]
    if unknown := [name for name in names if name not in programs.WORKLOADS]:
        parser.error(f"no workload is named {unknown[0]}; there are {', '.join(programs.WORKLOADS)}")
    chosen = {name: [system for system in programs.systems_of(name) if system in options.systems] for name in names}
    options.plan = {name: systems for name, systems in chosen.items() if systems}
    if not options.plan:
        parser.error("none of those systems runs any of those workloads")
    if options.beside and not options.sources and options.beside.resolve() == options.save.resolve():
        parser.error(f"this run would be saved over {options.beside}; give --save another file")
    return options


def run(options: argparse.Namespace) -> Results:
    plan: dict[str, list[str]] = options.plan
    if not options.no_build:
        of_bindings = {name: systems for name, systems in plan.items() if name in bindings.WORKLOADS}
        if any(systems != [AUNAR] for name, systems in plan.items() if name not in of_bindings):
            programs.build_peers()
        programs.build_aunar([name for name, systems in plan.items() if AUNAR in systems or name in of_bindings])
        bindings.build(of_bindings, programs.cargo() or "cargo")
    if plan.keys() & set(programs.ON_REAL_JSON):
        programs.fetch_real_json(options.scale)
    start = time.monotonic()
    results = Results(options.runs, options.scale, options.limit or 15 * options.scale, programs.versions())
    if any(bindings.language_of(workload) == "js" for workload in plan):
        results.js_package_bytes = programs.js_package_bytes()
    for workload, systems in plan.items():
        run_workload(results, workload, systems, options.once_over)
        results.save(options.save)
    print(f"The run took {(time.monotonic() - start) / 60:.1f} minutes.", file=sys.stderr)
    return results


def load(files: list[Path]) -> Results:
    results = Results.load(files[0])
    for file in files[1:]:
        results.update(Results.load(file))
    return results


def main() -> int:
    options = parse_options()
    try:
        smaller = Results.load(options.beside) if options.beside else None
        results = load(options.sources) if options.sources else run(options)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"bench: {'a saved run cannot be used' if options.sources else 'the run stopped'}: {error}")
    results.figures = [figure for figure in results.figures if figure.workload in options.plan]
    results.stops = [stop for stop in results.stops if stop.workload in options.plan]

    if options.json:
        rows = [(f.workload, f.measure, f.system, f.value) for f in results.figures]
        for stop in results.stops:
            if stop.kind == "limit":
                measure = f"{stop.input}/passed_limit_seconds".lstrip("/")
                rows.append((stop.workload, measure, stop.system, results.limit_of(stop.workload)))
        print(json.dumps([dict(zip(("workload", "measure", "system", "value"), row, strict=True)) for row in rows]))
    else:
        print(table(results))
        if smaller:
            print(f"\n{growth_table(smaller, results)}")
    if options.docs:
        write_docs(results)
    return 1 if any(stop.kind == "failed" for stop in results.stops) else 0


if __name__ == "__main__":
    sys.exit(main())
