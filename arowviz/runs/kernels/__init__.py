"""Compiled sums over a whole run."""
