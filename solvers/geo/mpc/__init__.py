"""The `mpc` method: in each slot, plan a window of the forecast, and carry out its first slot."""

from .controller import Settings, run

__all__ = ["Settings", "run"]
