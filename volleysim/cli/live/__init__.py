"""A match at the terminal, for any game."""
