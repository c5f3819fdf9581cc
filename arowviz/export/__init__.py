"""Charts, tables, replays and reports as files."""
