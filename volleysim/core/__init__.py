"""What a game is, and how any game is run. Provisional for games outside the package."""
