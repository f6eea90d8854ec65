"""The commands. They reach the library through `vs`, or import it inside a function, so that `--help` stays quick."""

PLAY, EXACT, DESIGN, FILES = "Watch and play", "Exact answers for the dice games", "Design", "Files"
#: Each command's module and its heading, in the order of `--help`. Its function has its name.
COMMANDS = {
    "simulate": ("matches", PLAY),
    "replay": ("matches", PLAY),
    "play": ("playtesting", PLAY),
    "grade": ("playtesting", PLAY),
    "solve": ("studies", EXACT),
    "advise": ("advise", EXACT),
    "choices": ("studies", EXACT),
    "worth": ("studies", EXACT),
    "cheat_sheet": ("studies", EXACT),
    "round_points": ("studies", EXACT),
    "studies": ("studies", EXACT),
    "studio": ("studio", DESIGN),
    "tournament": ("workbench", DESIGN),
    "sweep": ("workbench", DESIGN),
    "balance": ("workbench", DESIGN),
    "compare": ("workbench", DESIGN),
    "check": ("fixes", DESIGN),
    "suggest": ("fixes", DESIGN),
    "rebalance": ("fixes", DESIGN),
    "tune": ("fixes", DESIGN),
    "playtests": ("playtesting", DESIGN),
    "report": ("report", FILES),
    "rules": ("rules", FILES),
}
