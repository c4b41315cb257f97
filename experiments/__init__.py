"""The registry, single solves, studies and reports."""
