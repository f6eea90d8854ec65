"""What every metric costs, and how often `compare` finds a difference that is not there."""

from measuring import Row, at_most, in_a_fresh_process

import volleysim as vs

SEEDS = 400


class Fidgeting(vs.Trolley):
    """The published game on other dice: it opens with throws that count for nothing."""

    fidgets: int = 1

    def begin(self):
        return self.fidget()

    @vs.phase
    def fidget(self, table):
        for _ in range(self.fidgets):
            table.roll(6)
        return super().begin()


def rows():
    warm_up = 'vs.balance(vs.Championship(sides=4, target=2), metrics="all")'
    plain, every = (
        in_a_fresh_process(warm_up, f"vs.balance(vs.Championship(), metrics={metrics!r})", rounds=2)[0]
        for metrics in (None, "all")
    )
    yield at_most('`balance(Championship(), metrics="all")`, against plain `balance`', every / plain, 3)

    games = [Fidgeting(target=10, offense_dice=3, fidgets=fidgets) for fidgets in (1, 2)]
    found = [vs.compare(*games, method="simulate", matches=1000, rng=seed, progress=False) for seed in range(SEEDS)]
    share = sum(" moves 0 of " not in each.headline for each in found) / SEEDS
    # Luck alone takes a true 5% up to 7% in this many seeds.
    yield Row(
        f"`compare` on equal games, {SEEDS} seeds: false alarms", f"{share:.1%}", "about 5% at most", share <= 0.07
    )
