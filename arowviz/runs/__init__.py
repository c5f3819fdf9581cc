"""A recorded run: its trace, its checkpoints and its mistake bound."""
