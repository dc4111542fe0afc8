"""Arithmetic on columns: a float for one sample, or an array with an entry for each row.

A family's formulas are written once and serve both. Plain floats matter, because a NumPy call
costs as much as a whole pass over a hundred values.
"""

import math
from typing import Any, TypeAlias

import numpy as np

Column: TypeAlias = Any
Columns: TypeAlias = tuple[Column, ...]


def log(x: Column) -> Column:
    """Return ln x, which is -inf at 0."""
    if type(x) is not float:
        return np.log(x)
    if x > 0:
        return math.log(x)
    return -math.inf if x == 0 else math.nan


def exp(x: Column) -> Column:
    """Return e to the power x."""
    return plain(np.exp(x))


def where(condition: Column, yes: Column, no: Column) -> Column:
    """Choose between two columns."""
    if type(condition) is bool:
        return yes if condition else no
    return np.where(condition, yes, no)


def positive(x: Column) -> Column:
    """Return x where it is above 0, and NaN elsewhere."""
    return where(x > 0, x, math.nan)


def log_ratio(top: Column, bottom: Column, difference: Column) -> Column:
    """Return ln(top / bottom), given also top - bottom without its rounding error."""
    near = abs(difference) < bottom / 2
    if type(near) is bool:
        return math.log1p(difference / bottom) if near else log(top / bottom)
    return np.where(near, np.log1p(difference / bottom), np.log(top / bottom))


def times(count: Column, logarithm: Column) -> Column:
    """Multiply, with 0 times -inf taken as 0."""
    return where(count == 0, 0.0, count * logarithm)


def plain(x: Any) -> Column:
    """Turn a NumPy scalar or an array without dimensions into a Python number."""
    return x.item() if getattr(x, "ndim", None) == 0 else x


def take(x: Column, rows: Any) -> Column:
    """Return some rows of a column, or one row's number. A float stands for every row."""
    return plain(x[rows]) if np.ndim(x) else x
