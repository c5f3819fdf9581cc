"""Compiled loops over matrices."""
