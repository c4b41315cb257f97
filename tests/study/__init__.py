"""Tests of the study runner."""
