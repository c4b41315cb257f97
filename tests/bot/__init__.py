"""Tests of online batch scheduling."""
