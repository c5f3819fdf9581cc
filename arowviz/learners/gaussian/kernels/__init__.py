"""Compiled loops, one per covariance form, specialised for each rule."""
