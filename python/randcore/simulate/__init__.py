"""Two simulators: a molecule's escape from the nucleus, and sequencing reads with a known truth."""

from randcore.simulate._escape import escape_times
from randcore.simulate._reads import reads
from randcore.simulate._results import EscapeTimes, SimulatedReads

__all__ = ["EscapeTimes", "SimulatedReads", "escape_times", "reads"]
