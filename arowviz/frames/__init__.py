"""What a view draws, as plain arrays: a function of run, cursor and selection."""
