"""Writes a run's tables into docs/performance.md and the README, and draws its chart."""

import re
import sys
import textwrap
from pathlib import Path

import alone
import beside_peers
from chart import NAMES, chart
from places import ROOT
from programs import WORKLOADS
from results import PEERS, Results

PAGE = Path("docs/performance.md")


def about(results: Results) -> str:
    versions = results.versions
    peers = ", ".join(f"{NAMES[peer]} {versions[peer]}" for peer in PEERS)
    words = (
        f"The figures are from one machine: {versions['machine']}. The peers are {peers}, built by Rust "
        f"{versions['rust']}, and for the bindings {versions['bindings']}. A peer's process had "
        f"{results.limit_seconds} s of processor time, with {results.limit_of('json')} s in `json` and "
        f"{results.limit_of('marks')} s in `marks`."
    )
    times = [figure for figure in results.figures if figure.measure.endswith("_seconds")]
    if spreads := sorted(figure.spread for figure in times if len(figure.samples) > 1):
        words += (
            f" A figure is the median of {results.runs} runs, or of one where it has a †. For half of the times the "
            f"runs were within {spreads[len(spreads) // 2]:.0%} of each other, and for nine in ten within "
            f"{spreads[len(spreads) * 9 // 10]:.0%}."
        )
    else:
        words += " Each figure is from one run."
    words += "".join(f" {stop}." for stop in results.stops if stop.kind != "limit")
    return textwrap.fill(words, 120, break_on_hyphens=False)


def filled(file: Path, parts: dict[str, str]) -> str:
    """The file's text, with each part between `<!-- bench: NAME -->` and `<!-- end -->`."""
    text = file.read_text(encoding="utf-8")
    for name, part in parts.items():
        places = list(re.finditer(rf"(?s)<!-- bench: {name} -->\n(.*?)<!-- end -->", text))
        if len(places) != 1:
            sys.exit(f"bench: {file} should have one place that is marked 'bench: {name}'")
        text = f"{text[: places[0].start(1)]}\n{part}\n\n{text[places[0].end(1) :]}"
    return text


def write_docs(results: Results, root: Path = ROOT) -> None:
    """It takes every workload, so that no figure of an earlier run stays beside this one's."""
    if results.scale != 1:
        sys.exit("bench: --docs needs a run at --scale 1")
    ran = {figure.workload for figure in results.figures} | {stop.workload for stop in results.stops}
    if missing := [workload for workload in WORKLOADS if workload not in ran]:
        sys.exit(f"bench: --docs needs every workload, and this run lacks {', '.join(missing)}; --from joins runs")
    groups = beside_peers.groups_of(results)
    if not any(row.ratios for rows in groups.values() for row in rows.values()):
        sys.exit("bench: --docs needs a run of Aunar and its peers")

    parts = {"run": about(results), **beside_peers.parts(results, groups), **alone.parts(results)}
    files = {
        root / PAGE: filled(root / PAGE, parts),
        root / "README.md": filled(root / "README.md", {"headlines": beside_peers.headlines(results, groups)}),
        root / PAGE.with_suffix(".svg"): chart(beside_peers.charted(groups)),
    }
    for file, text in files.items():
        file.write_text(text, encoding="utf-8")
        print(f"wrote {file}", file=sys.stderr)
