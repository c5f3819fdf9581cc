"""Panel views of a playhead, one per file."""
