"""Exact methods, heuristics and metaheuristics."""
