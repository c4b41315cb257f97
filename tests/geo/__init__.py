"""Tests of the geo problem."""
