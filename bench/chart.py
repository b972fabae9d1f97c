"""Draws docs/speed.svg from a table in docs/benchmarks.md. Run it as `python3 -m bench.chart`."""

import itertools
import math

from bench.tools import ROOT

SERIES = {"Polly": "#9aa5b1", "Polly stripmine": "#5f6b7a", "plugin": "#1f6feb"}
BAR, LEFT, WIDTH, TOP = 11, 90, 560, 56
LEAST, MOST = 0.5, 64


def families() -> list[dict[str, str]]:
    lines = (ROOT / "docs/benchmarks.md").read_text().splitlines()
    start = itertools.dropwhile(lambda line: not line.startswith("| family"), lines)
    table = itertools.takewhile(bool, start)
    heading, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table)
    return [dict(zip(heading, row, strict=True)) for row in rows]


def x_of(ratio: float) -> int:
    return round(LEFT + WIDTH * math.log(ratio / LEAST) / math.log(MOST / LEAST))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def bar(x: int, y: int, width: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{BAR - 1}" fill="{colour}"/>'


def draw(rows: list[dict[str, str]]) -> str:
    pitch = BAR * (len(SERIES) + 1)
    bottom = TOP + pitch * len(rows)
    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    parts.append(text(LEFT, 18, "Speed over clang -O3 -march=native, by family of loop nests"))
    for index, (name, colour) in enumerate(SERIES.items()):
        parts += [bar(LEFT + 130 * index, 30, BAR, colour), text(LEFT + 130 * index + 16, 39, name)]
    for tick in (2**power for power in range(7)):
        parts.append(f'<path d="M{x_of(tick)} {TOP - 4}V{bottom}" stroke="#d8dee4"/>')
        parts.append(text(x_of(tick), bottom + 13, f"{tick}x", "middle"))
    for top, row in zip(itertools.count(TOP, pitch), rows):
        parts.append(text(LEFT - 8, top + 2 * BAR - 2, row["family"], "end"))
        for y, (name, colour) in zip(itertools.count(top, BAR), SERIES.items()):
            ratio = float(row[name].rstrip("x"))
            low, high = sorted((x_of(1), x_of(ratio)))
            parts += [
                bar(low, y, max(high - low, 1), colour),
                text(high + 4, y + 9, f"{ratio:.1f}"),
            ]
    size = f'width="{LEFT + WIDTH + 30}" height="{bottom + 22}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, *parts, "</svg>\n"])


if __name__ == "__main__":
    (ROOT / "docs/speed.svg").write_text(draw(families()))
