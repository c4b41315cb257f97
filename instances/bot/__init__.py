"""Instances of online batch scheduling."""
