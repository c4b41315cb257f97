"""The one place that reads and writes tables. Only reading loads pandas, so it is imported by module."""

from .guard import unguard
from .writing import write_table

__all__ = ["unguard", "write_table"]
