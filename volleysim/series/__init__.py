"""A match of several sets, of any game. It knows games only through the core protocol."""
