"""Results as Markdown, JSON and an SVG bar chart."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import Any

OURS = "ovrun"
REFERENCE = "OpenVINO f32"
DEFAULT = "OpenVINO default"  # bf16 or f16 where the processor has it
CACHED = "OpenVINO with its cache"
LEAD = "lead"


@dataclass
class Row:
    model: str
    values: dict[str, float]  # by runtime
    errors: dict[str, float] = field(default_factory=dict)  # relative L2, against OpenVINO at f32


@dataclass
class Table:
    title: str
    unit: str
    higher_is_better: bool = False
    aside: str = ""  # a peer that plays by other rules, and gets a lead column of its own
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def runtimes(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.values))

    def lead(self, row: Row, runtime: str = OURS, over_aside: bool = False) -> float:
        """How many times better a runtime is than the best peer, or than the one set aside."""
        peers = [
            value
            for name, value in row.values.items()
            if name != OURS and (name == self.aside) == over_aside
        ]
        value = row.values[runtime]
        return value / max(peers) if self.higher_is_better else min(peers) / value

    def leads(self, row: Row) -> dict[str, float]:
        leads = {LEAD: self.lead(row)}
        if self.aside:
            leads[f"lead over {self.aside}"] = self.lead(row, over_aside=True)
        return leads

    def mean_leads(self) -> dict[str, float]:
        leads = [self.leads(row) for row in self.rows]
        return {name: geometric_mean(row[name] for row in leads) for name in (leads or [{}])[0]}


def figure(value: float | None) -> str:
    """Three significant digits, without an exponent."""
    if value is None:
        return ""
    return f"{value:.{max(2 - math.floor(math.log10(value)), 0)}f}"


def _markdown_text(text: str) -> str:
    return escape(" ".join(text.split()), quote=False).replace("|", "\\|")


def markdown(table: Table) -> str:
    runtimes = table.runtimes()
    judged = list(dict.fromkeys(name for row in table.rows for name in row.errors))
    header = ["model", *runtimes, *table.mean_leads(), *(f"error of {n}" for n in judged)]
    grid = [header, ["---"] + ["--:"] * (len(header) - 1)]
    for row in table.rows:
        values = [figure(row.values.get(name)) for name in runtimes]
        errors = [f"{row.errors[name]:.0e}" if name in row.errors else "" for name in judged]
        leads = [f"{lead:.2f}x" for lead in table.leads(row).values()]
        grid.append([_markdown_text(row.model), *values, *leads, *errors])
    if len(table.rows) > 1:
        means = [f"**{mean:.2f}x**" for mean in table.mean_leads().values()]
        grid.append(["geometric mean", *[""] * len(runtimes), *means, *[""] * len(judged)])
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [
        "| " + " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) + " |"
        for name, *cells in grid
    ]
    parts = [f"### {table.title} ({table.unit})", "\n".join(lines) if table.rows else ""]
    return "\n\n".join(filter(None, [*parts, *map(_markdown_text, table.notes)])) + "\n"


def _as_json(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "unit": table.unit,
        "geometric_mean": table.mean_leads(),
        "rows": [
            {
                "model": row.model,
                "values": row.values,
                **table.leads(row),
                "errors": {n: e if math.isfinite(e) else str(e) for n, e in row.errors.items()},
            }
            for row in table.rows
        ],
        "notes": table.notes,
    }


def save_json(tables: Iterable[Table], setup: str, path: Path) -> None:
    report = {"setup": setup, "tables": [_as_json(table) for table in tables]}
    path.write_text(json.dumps(report, indent=2) + "\n")


def _svg_text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def _svg_bar(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def svg(table: Table, caption: str) -> str:
    """A group of bars for each model. A bar's length is the lead over that model's best peer."""
    width, left, span, bar, gap, top = 760, 210, 430, 12, 12, 84
    palette = ("#1f6feb", "#6e7781", "#c4cad1", "#d4a72c", "#8c959f")
    colours = dict(zip(table.runtimes(), palette, strict=False))
    scale = span / max(table.lead(row, name) for row in table.rows for name in row.values)
    apart = f" ({table.aside} apart)" if table.aside else ""
    title = f"{table.title}: {table.mean_leads()[LEAD]:.2f}x the best peer{apart}"
    shapes = [
        _svg_text(16, 24, title, 'font-size="15" font-weight="bold"'),
        _svg_text(16, 43, f"Longer is better. {caption}", 'fill="#57606a"'),
    ]
    for place, (name, colour) in enumerate(colours.items()):
        x = 16 + place * (width - 32) / len(colours)
        shapes += [_svg_bar(x, 57, bar, bar, colour), _svg_text(x + 17, 67, name)]
    y = top
    for row in table.rows:
        middle = y + len(row.values) * bar / 2 + 4
        shapes.append(_svg_text(left - 8, middle, row.model, 'text-anchor="end" font-size="12"'))
        for name, value in row.values.items():
            length = scale * table.lead(row, name)
            label = f"{figure(value)} {table.unit}"
            label += f", {table.lead(row):.2f}x" if name == OURS else ""
            shapes.append(_svg_bar(left, y, length, bar - 1, colours[name]))
            shapes.append(_svg_text(left + length + 5, y + bar - 2, label))
            y += bar
        y += gap
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y}" width="{width}" '
        'font-family="sans-serif" font-size="11" fill="#1f2328">'
    )
    return "\n".join([opening, _svg_bar(0, 0, width, y, "#fff"), *shapes, "</svg>\n"])
