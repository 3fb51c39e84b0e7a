"""Figures and tables in Markdown."""

from collections.abc import Iterable, Sequence

from results import Figure, Results, show


def figure_text(results: Results, figure: Figure, bold: bool = False) -> str:
    shown = show(figure.measure, figure.value)
    return (f"**{shown}**" if bold else shown) + ("†" if len(figure.samples) < results.runs else "")


def markdown_table(heads: Sequence[str], sides: str, lines: Iterable[Sequence[str]]) -> str:
    """`sides` has `<` or `>` for each column."""
    rule = [{"<": "---", ">": "---:"}[side] for side in sides]
    return "\n".join(f"| {' | '.join(line)} |" for line in (heads, rule, *lines))
