"""The parts of reports that are particular to the knapsack problem."""
