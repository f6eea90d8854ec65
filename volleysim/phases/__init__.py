"""Rules written once, as phases, and all that is derived from them. Knows no game."""
