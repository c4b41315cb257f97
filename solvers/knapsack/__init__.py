"""Methods for the multiple knapsack problem."""
