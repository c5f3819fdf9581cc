"""Questions that take many runs: suspect labels, sweeps, and the papers' experiments."""
