"""Rows and labels: the Dataset, file readers and synthetic streams."""
