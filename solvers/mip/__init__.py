"""Runs a formulation on HiGHS or on another Pyomo solver."""
