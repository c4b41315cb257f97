"""Learners for online batch scheduling."""
