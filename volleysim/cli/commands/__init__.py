"""One module for each command, which app.py finds by itself.

A module holds a function of its own name, and `PLACE`: its group in `--help`, and a number that orders the group.
It imports the library only inside functions, so that `--help` stays quick.
"""

PLAY, EXACT, DESIGN, FILES = GROUPS = "Watch and play", "Exact answers for the dice games", "Design", "Files"
