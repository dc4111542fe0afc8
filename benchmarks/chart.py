"""Redraw the README's chart from docs/speed/random.md: `python -m benchmarks.chart`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
CONTENDERS = {
    "randcore": "#1f77b4",
    "NumPy's default generator": "#e69f00",
    "MKL's MT19937": "#bbbbbb",
    "MKL's fastest engine": "#777777",
}


def read_rates() -> dict[str, np.ndarray]:
    """Return each method's values a nanosecond, for each contender."""
    text = (DOCS / "speed" / "random.md").read_text(encoding="utf-8")
    table = text[text.index("| method | ns a value | NumPy | MKL MT19937") :].split("\n\n")[0]
    rates = {}
    for line in table.splitlines()[2:]:
        method, nanoseconds, *ratios = (cell.strip() for cell in line.split("|")[1:6])
        rates[method] = 1 / float(nanoseconds) / np.array([1, *(float(r or "nan") for r in ratios)])
    return rates


rates = read_rates()
figure = Figure((8, 3.2), layout="constrained")
ax = figure.subplots()
for index, (name, colour) in enumerate(CONTENDERS.items()):
    heights = [row[index] for row in rates.values()]
    bars = ax.bar(
        np.arange(len(rates)) + (index - 1.5) / 5, heights, 0.19, label=name, color=colour
    )
    ax.bar_label(bars, fmt="%.2g", fontsize=7)
ax.set_xticks(range(len(rates)), [name.replace(", ", ",\n") for name in rates])
ax.set_ylabel("billion values a second")
ax.spines[["top", "right"]].set_visible(False)
figure.legend(frameon=False, loc="outside upper center", ncols=4)
figure.savefig(DOCS / "images" / "speed.png", dpi=120)
