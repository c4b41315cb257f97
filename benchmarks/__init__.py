"""Timings and long acceptance runs. Run one with `python -m benchmarks.NAME`."""
