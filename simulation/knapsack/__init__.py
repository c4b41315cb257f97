"""The rules of the multiple knapsack problem."""
