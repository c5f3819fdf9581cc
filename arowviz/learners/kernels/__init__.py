"""Compiled loops that every kind of learner may use."""
