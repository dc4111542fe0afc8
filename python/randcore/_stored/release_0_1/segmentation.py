"""The observations of release 0.1."""

from randcore._stored.release_0_1.observations import Intervals, upgrade_observations

__all__ = ["Intervals"]

UPGRADES = {"Observations": upgrade_observations}
