"""Frames on screen, and the playhead that they share."""
