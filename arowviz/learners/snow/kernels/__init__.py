"""Compiled loops over SNoW's links."""
