"""Environments and learning agents."""
