"""Writes a run's table and chart into docs/performance.md."""

import re
import sys
import textwrap

from chart import NAMES, chart
from comparison import Row, rows_of
from places import ROOT
from programs import COMPARED, TRACES, systems_of
from results import AUNAR, PEERS, Results, show

import bindings

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

LABELS = {
    "write_seconds": "write",
    "merge_seconds": "merge",
    "merge_all_seconds": "merge all",
    "merge_small_seconds": "merge into 1,000 keys",
    "merge_large_seconds": "merge into 1,000,000",
    "edit_seconds": "one more edit",
    "save_seconds": "save",
    "load_seconds": "load",
    "read_all_seconds": "read all",
    "catch_up_seconds": "catch up",
    "saved_bytes": "saved size",
    "saved_zstd_bytes": "after zstd",
    "saved_shallow_bytes": "with history cut",
    "delta_large_bytes": "bytes sent",
    "mean_keystroke_bytes": "a keystroke",
    "catch_up_bytes": "bytes to catch up",
    "with_log_bytes": "bytes to catch up",
    "without_log_bytes": "the same with no log",
    "memory_per_key_bytes": "memory a key",
    "memory_bytes": "memory",
    "peak_memory_bytes": "peak memory",
}
CHARTED = ("write", "merge", "save", "load", "saved size", "memory", "memory a key", "bytes sent", "bytes to catch up")
CHARTED_TRACES = ("automerge-paper", "friendsforever")


def groups_of(results: Results) -> dict[str, dict[str, Row]]:
    """The labelled rows of each workload that has peers, with each trace as a group of its own."""
    rows = {(row.workload, row.measure): row for row in rows_of(results)}
    groups = {}
    for workload in dict.fromkeys(row.workload for row in rows.values() if row.ratios and row.workload in COMPARED):
        prefixes = {trace: f"{trace}/" for trace in TRACES} if workload == "typing" else {workload: ""}
        for title, prefix in prefixes.items():
            groups[title] = {
                label: rows[workload, prefix + measure]
                for measure, label in LABELS.items()
                if (workload, prefix + measure) in rows
            }
    return groups


def cell(row: Row, system: str) -> str:
    if system not in row.figures:
        return "limit" if system in row.out_of_time else ""
    value = row.figures[system].value
    best = len(row.figures) > 1 and value == min(figure.value for figure in row.figures.values())
    return f"**{show(row.measure, value)}**" if best else show(row.measure, value)


def markdown(results: Results, groups: dict[str, dict[str, Row]]) -> str:
    systems = (AUNAR, *PEERS)
    versions = ", ".join(f"{NAMES[peer]} {results.versions[peer]}" for peer in PEERS)
    times = [row for rows in groups.values() for row in rows.values() if row.measure.endswith("_seconds")]
    spreads = sorted(figure.spread for row in times for figure in row.figures.values())
    about = (
        f"The run had {versions} and Rust {results.versions['rust']}, on: {results.versions['machine']}. "
        f"Each figure is the median of {results.runs} runs. For half of the times the runs were within "
        f"{spreads[len(spreads) // 2]:.0%} of each other, and for nine in ten within "
        f"{spreads[len(spreads) * 9 // 10]:.0%}. The time limit was {results.limit_seconds} s."
    )
    lines = [["Workload", "Measure", *(NAMES[system] for system in systems), "Lead"]]
    lines.append(["---", "---", *["---:"] * len(systems), "---"])
    for title, rows in groups.items():
        for index, (label, row) in enumerate(rows.items()):
            cells = (cell(row, system) for system in systems)
            lines.append(["" if index else title, label, *cells, row.lead()])
    picture = f"![Each peer's figures over Aunar's]({CHART.name})"
    return "\n".join(
        ["", picture, "", textwrap.fill(about, 120), "", *(f"| {' | '.join(line)} |" for line in lines), "", ""]
    )


def bindings_markdown(results: Results, rows: list[Row]) -> str:
    about = (
        f"The run had {results.versions['bindings']}, on: {results.versions['machine']}. "
        f"Each figure is the median of {results.runs} runs."
    )
    lines = ["| Workload | Measure | Aunar | Peers | Lead |", "| --- | --- | ---: | --- | --- |"]
    for row in rows:
        peers = [peer for peer in systems_of(row.workload)[1:] if cell(row, peer)]
        cells = [row.workload, LABELS[row.measure.rpartition("/")[2]], cell(row, AUNAR)]
        lines.append(
            f"| {' | '.join(cells)} | {', '.join(f'{peer} {cell(row, peer)}' for peer in peers)} | {row.lead()} |"
        )
    return "\n".join(["", textwrap.fill(about, 120), "", *lines, "", ""])


def fill(mark: str, text: str) -> None:
    page, places = re.subn(rf"(?s)(?<=<!-- {mark} -->\n).*?(?=<!-- end -->)", lambda _: text, PAGE.read_text())
    if places != 1:
        sys.exit(f"bench: {PAGE} has no place that is marked '{mark}'")
    PAGE.write_text(page)
    print(f"wrote a table in {PAGE}", file=sys.stderr)


def write_docs(results: Results) -> None:
    groups = groups_of(results)
    of_bindings = [row for row in rows_of(results) if row.workload in bindings.WORKLOADS and row.ratios]
    if not (groups or of_bindings) or results.scale != 1:
        sys.exit("bench: --docs needs a run of Aunar and its peers, at --scale 1")
    if of_bindings:
        fill("scripts/bench bindings --docs", bindings_markdown(results, of_bindings))
    if not groups:
        return
    fill("scripts/bench --docs", markdown(results, groups))
    charted = {
        title: {label: row for label, row in rows.items() if label in CHARTED or label.startswith("merge ")}
        for title, rows in groups.items()
        if title in CHARTED_TRACES or title not in TRACES
    }
    CHART.write_text(chart(charted))
    print(f"wrote {CHART}", file=sys.stderr)
