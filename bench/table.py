"""Results as Markdown tables."""

from collections.abc import Sequence
from statistics import geometric_mean


class Ratio(float):
    """A quotient of two measurements. A column of them ends with its geometric mean."""

    def __str__(self) -> str:
        return f"{self:.2f}x"


class Change(Ratio):
    """A ratio close to 1, shown as the percentage by which it differs from 1."""

    def __str__(self) -> str:
        return f"{self - 1:+.1%}"


class Seconds(float):
    """A duration, shown in the unit that suits it."""

    def __str__(self) -> str:
        units = (("s", 1.0), ("ms", 1e-3), ("us", 1e-6))
        unit, scale = next((each for each in units if abs(self) >= each[1]), ("ns", 1e-9))
        value = self / scale
        return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


Cell = str | int | float


class Table:
    """Rows under a title. The first column names the row."""

    def __init__(self, title: str, *columns: str) -> None:
        self.title = title
        self.columns = columns
        self.rows: list[Sequence[Cell]] = []

    def add(self, *cells: Cell) -> None:
        if len(cells) != len(self.columns):
            raise ValueError(f"{len(cells)} cells for the {len(self.columns)} columns")
        self.rows.append(cells)

    def show(self) -> None:
        if self.rows:
            print(self, flush=True)

    def __str__(self) -> str:
        rows = [self.columns, *self.rows]
        means = [_mean(column) for column in zip(*self.rows, strict=True)]
        if len(self.rows) > 1 and any(means):
            rows.append(["geomean", *means[1:]])
        text = [[_format(cell) for cell in row] for row in rows]
        widths = [max(3, *map(len, column)) for column in zip(*text, strict=True)]
        text.insert(1, ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])])
        lines = (
            " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in text
        )
        return f"\n{self.title}\n\n" + "\n".join(f"| {line} |" for line in lines)


def _mean(column: Sequence[Cell]) -> Cell:
    ratios = [cell for cell in column if isinstance(cell, Ratio)]
    if not ratios or min(ratios) <= 0:
        return ""
    return type(ratios[0])(geometric_mean(ratios))


def _format(cell: Cell) -> str:
    if type(cell) is float:
        return f"{cell:.2f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
