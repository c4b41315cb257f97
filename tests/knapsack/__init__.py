"""Tests of the knapsack problem."""
