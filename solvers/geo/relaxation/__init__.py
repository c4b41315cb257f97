"""A Lagrangian relaxation of the whole problem. docs/geo-oracle.md proves that it gives a bound."""
