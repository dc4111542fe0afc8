"""The pieces of the HTML report: its style sheet, numbers, bars and histograms."""

from html import escape

import numpy as np
from numpy.typing import NDArray

STYLE = """
body{font:15px/1.5 system-ui,-apple-system,"Segoe UI",sans-serif;color:#1c2530;background:#fff;
 max-width:1060px;margin:0 auto;padding:28px 24px 60px;overflow-wrap:anywhere}
h1{font-size:26px;line-height:1.25;margin:0 0 6px}h2{font-size:19px;margin:38px 0 6px}
h3{font-size:16px;margin:0 0 10px}p{margin:6px 0}h3 span{font-weight:400}
small,.quiet,figcaption,summary,th{color:#5b6774;font-size:13px;font-weight:400}
section{border:1px solid #d9dfe5;border-radius:8px;padding:16px 20px;margin:14px 0;
 break-inside:avoid}
.panels{display:flex;flex-wrap:wrap;gap:14px 32px}.panels>:first-child{flex:1 1 380px;min-width:0}
.panels>figure{flex:0 0 252px}figcaption{margin-bottom:6px}
figure{margin:0;min-width:0}svg{display:block;max-width:100%;height:auto}
.doubtful svg{opacity:.45}.note{border-left:3px solid #E69F00;padding-left:10px;font-size:14px}
.scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;min-width:720px}
th,td{text-align:left;padding:7px 16px 7px 0;border-bottom:1px solid #e6eaee}
td:first-child{width:27%}td.number{white-space:nowrap}tr{break-inside:avoid}
summary{cursor:pointer}details{font-size:13px}sup{line-height:0}
pre{background:#f3f5f7;border-radius:6px;padding:12px;white-space:pre-wrap}
svg text.label{font-size:12px;fill:#5b6774}
"""
_BLUE, _GREY = "#0072B2", "#A9B3BD"


def probability(value: float) -> str:
    """Return a p-value or a q-value as print has it."""
    if value < 1e-300:
        return "&lt; 10<sup>&minus;300</sup>"
    if value >= 0.001:
        return f"{value:.2g}"
    mantissa, exponent = f"{value:.0e}".split("e-")
    return f"{mantissa}&times;10<sup>&minus;{int(exponent)}</sup>"


def share_bars(shares: tuple[float, float], labels: tuple[str, str] = ("", "")) -> str:
    """Return two bars, for the sequences and the controls, on a scale that ends at 100%."""
    left, length = (70, 130) if any(labels) else (0, 100)
    shapes = []
    for top, share, label, colour in zip((2, 21), shares, labels, (_BLUE, _GREY), strict=True):
        box = f'x="{left}" y="{top}" height="14"'
        shapes.append(
            f'<text class="label" y="{top + 11}">{escape(label)}</text>'
            f'<rect {box} width="{length}" fill="#eef1f4"/>'
            f'<rect {box} width="{length * share:.1f}" fill="{colour}"/>'
            f'<text class="label" x="{left + length + 5}" y="{top + 11}">{share:.1%}</text>'
        )
    return _svg(left + length + 52, 38, "shares with a site", shapes)


def histogram(counts: NDArray[np.float64], ends: tuple[str, str] | None = None) -> str:
    """Return bars from one end of the sequences to the other; large if the `ends` have labels."""
    step, height = (15, 70) if ends else (7, 34)
    width, tallest = step * len(counts), max(float(counts.max()), 1)
    shapes = [
        f'<rect x="{index * step}" y="{height - bar:.1f}" width="{step - 1}" height="{bar:.1f}" '
        f'fill="{_BLUE}"/>'
        for index, bar in enumerate(height * counts / tallest)
    ]
    shapes.append(f'<path stroke="{_GREY}" d="M0 {height + 0.5}h{width}"/>')
    if ends:
        labels = (0, "start", ends[0]), (width / 2, "middle", "centre"), (width, "end", ends[1])
        shapes += [
            f'<text class="label" x="{x}" y="{height + 15}" text-anchor="{anchor}">{text}</text>'
            for x, anchor, text in labels
        ]
    return _svg(width, height + (19 if ends else 1), "where the sites lie", shapes)


def _svg(width: int, height: int, label: str, shapes: list[str]) -> str:
    return (
        f'<svg role="img" aria-label="{label}" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}">{"".join(shapes)}</svg>'
    )
