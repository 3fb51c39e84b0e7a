"""The table that the terminal shows."""

from comparison import Row, rows_of
from results import ALL_PEERS, AUNAR, Results, show


def cell(row: Row, system: str) -> str:
    if figure := row.figures.get(system):
        return show(row.measure, figure.value) + (f" ±{figure.spread / 2:.0%}" if figure.spread >= 0.02 else "")
    return "limit" if system in row.out_of_time else ""


def workload_lines(workload: str, rows: list[Row]) -> list[str]:
    systems = [system for system in (AUNAR, *ALL_PEERS) if any(cell(row, system) for row in rows)]
    lines = [[workload, *systems, "lead" if any(row.lead() for row in rows) else "", "target"]]
    lines += [
        [f"  {row.measure}", *(cell(row, system) for system in systems), row.lead(), row.verdict()] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = "<" + ">" * len(systems) + "<<"
    return [
        "  ".join(f"{text:{side}{width}}" for text, side, width in zip(line, sides, widths, strict=True)).rstrip()
        for line in lines
    ]


def table(results: Results) -> str:
    rows = rows_of(results)
    lines = []
    for workload in dict.fromkeys(row.workload for row in rows):
        lines += [*workload_lines(workload, [row for row in rows if row.workload == workload]), ""]
    lines += map(str, results.stops)
    if any(row.lead() for row in rows):
        lines.append("A lead is the best peer's figure over Aunar's: above 1×, Aunar is ahead.")
    missed = [row for row in rows if not all(row.targets().values())]
    lines += (f"{row.workload} {row.measure}: {row.verdict()}" for row in missed)
    met = [met for row in rows for met in row.targets().values()]
    runs = f"Medians of up to {results.runs} runs, ± half their range." if results.runs > 1 else "One run."
    lines.append(f"{runs} {sum(met)} of {len(met)} targets are met.")
    return "\n".join(lines)
