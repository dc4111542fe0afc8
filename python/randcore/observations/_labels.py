"""Labels as small integers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore.observations._observations import Observations
from randcore.sequences import is_missing

MOST_LABELS = 255
_MARKS = ".-? "
_STRETCH = 1 << 20


def as_word(item: Any) -> str:
    """Spell a label. A whole number is spelled the same as an int and as a float."""
    if isinstance(item, float):
        return str(item).removesuffix(".0")
    return item.decode("latin-1") if isinstance(item, bytes) else str(item)


def is_number(word: str) -> bool:
    """Tell whether a word spells a number, with a decimal point or comma."""
    try:
        float(word.replace(",", "."))
    except ValueError:
        return False
    return True


def refuse_numbers_as_text(data: Observations, argument: str) -> None:
    """Raise if `data.values`, which has some text, is mostly numbers or mixes the two."""
    counts = Counter(item for item in data.values.ravel().tolist() if not is_missing(item))
    numbers = {item for item in counts if is_number(as_word(item))}
    if all(isinstance(item, str | bytes) for item in counts):
        digits = len(numbers) == len(counts) and all(len(item) == 1 for item in counts)
        # Marks such as "." may fill most of a sparse column, so they have no say.
        words = sum(
            counts[at]
            for at in counts
            if at not in numbers and as_word(at).strip(_MARKS) not in ("", "NA")
        )
        if digits or sum(counts[item] for item in numbers) <= words:
            return
    rule = (
        "all numbers or all labels; convert it with pd.to_numeric(..., errors='coerce'), or ask "
        "for the 'categorical' model"
    )
    odd = set(counts) - numbers or {item for item in counts if isinstance(item, str | bytes)}
    if odd == set(counts):
        raise ValueError(f"{argument} is numbers written as text, but must be {rule}")
    valid = np.array([item not in odd for item in data.values.ravel().tolist()])
    data.require(valid.reshape(data.values.shape), rule, argument)


def encode(data: Observations, argument: str, every_code: bool = False) -> Observations:
    """Give each different value a code, in sorted order.

    `every_code` lets small integers be their own codes even if some of those do not occur.
    """
    values = data.values
    if values.dtype.kind == "O":
        words = {item: as_word(item) for item in set(values.tolist()) if not is_missing(item)}
        labels = _limited(sorted(set(words.values())), argument)
        known = {item: labels.index(word) for item, word in words.items()}
        codes = np.array([known.get(item, len(labels)) for item in values.tolist()], np.uint8)
        return replace(data, values=codes, labels=labels)
    if values.dtype.kind in "iu":
        # Read as unsigned, a negative number is large.
        highest = int(values.view(values.dtype.str.replace("i", "u")).max())
        if highest < min(MOST_LABELS, np.iinfo(values.dtype).max):
            labels = tuple(map(str, range(highest + 1)))
            data = replace(data, values=np.ascontiguousarray(values, np.uint8), labels=labels)
            return data if every_code else _without_unused(data)
    distinct = np.unique(values[~np.isnan(values)])
    labels = _limited(distinct[: MOST_LABELS + 1].tolist(), argument, len(distinct))
    codes = distinct.searchsorted(values).astype(np.uint8)  # NaN sorts last.
    return replace(data, values=codes, labels=labels)


def _without_unused(data: Observations) -> Observations:
    used = np.zeros(len(data.labels), bool)
    for begin in range(0, data.values.size, _STRETCH // 16):
        used[data.values[begin : begin + _STRETCH // 16]] = True
        if used.all():
            return data
    return relabel(data, [label for label, seen in zip(data.labels, used, strict=True) if seen])


def _limited(labels: list[Any], argument: str, count: int = 0) -> tuple[str, ...]:
    if len(labels) > MOST_LABELS:
        raise ValueError(
            f"{argument} has {count or len(labels)} different labels, but the limit is "
            f"{MOST_LABELS}; merge the rare ones"
        )
    return tuple(map(as_word, labels))


def relabel(
    data: Observations,
    labels: Sequence[str],
    names: Sequence[str] | None = None,
    argument: str = "data",
) -> Observations:
    """Recode `data`, so that what it calls ``names[i]`` has code i and is called ``labels[i]``.

    By default the names are the labels. A value that has none of the names is an error.

    Examples
    --------
    >>> from randcore.observations import read
    >>> relabel(read(["sun", "rain"] * 2), ["sun", "fog", "rain"]).values
    array([0, 2, 0, 2], dtype=uint8)
    """
    names = labels if names is None else names
    known = {name: code for code, name in enumerate(names)}
    stray = len(labels) + 1
    table = [*(known.get(label, stray) for label in data.labels), len(labels)]
    if table[:-1] == list(range(len(data.labels))) and (
        table[-1] == len(data.labels) or data.values.max() < len(data.labels)
    ):
        return data if data.labels == labels else replace(data, labels=tuple(labels))
    codes: NDArray[np.uint8] = np.empty_like(data.values)
    lookup = np.array(table, np.uint16)
    for begin in range(0, codes.size, _STRETCH):
        stretch = lookup[data.values[begin : begin + _STRETCH]]
        if stretch.max() == stray:
            index = begin + int(stretch.argmax())
            raise ValueError(
                f"{argument} has {data.labels[data.values[index]]!r} at {data.place(index)}, "
                f"which is not in the model's alphabet: {', '.join(names)}"
            )
        codes[begin : begin + _STRETCH] = stretch
    return replace(data, values=codes, labels=tuple(labels))
