"""From a run folder to a page, tables and figures."""

from .write import report

__all__ = ["report"]
