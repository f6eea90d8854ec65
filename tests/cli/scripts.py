"""A short game, and a file of policies as a user would write it."""

import volleysim as vs

SHORT = vs.Trolley(target=5)
POLICY = """
def keep_distinct(view):
    return tuple(sorted(set(view.dice)))

def noisy(view):
    raise ValueError("[bold]no\\x1b[31m")

print("loading")
"""


def keep_distinct(view):
    return tuple(sorted(set(view.dice)))
