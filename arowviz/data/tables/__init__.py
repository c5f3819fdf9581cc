"""Tables of cells, from whichever file: their header, label, column kinds and features."""
