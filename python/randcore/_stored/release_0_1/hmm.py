"""The emissions of release 0.1, which had one column of numbers."""

from randcore._stored import State


def _one_column(fields: State) -> State:
    return {"columns": (), **fields}


UPGRADES = {"Normal": _one_column, "Poisson": _one_column}
