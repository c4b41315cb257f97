"""Pyomo models. They build and decode, and never solve."""
