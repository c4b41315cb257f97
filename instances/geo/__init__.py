"""Instances of DAG tasks across data centres, with prices, DVFS and cooling."""
