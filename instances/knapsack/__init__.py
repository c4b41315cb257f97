"""Instances of the multiple knapsack problem."""
