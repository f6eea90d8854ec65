"""Playing and evaluating any game: threads, executors, checkpoints, `simulate` and `evaluate`."""
