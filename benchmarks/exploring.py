"""What keeping graphs saves a designer who changes a rule, and what checking them costs."""

import tempfile
import time
from unittest import mock

from measuring import ROOT, at_most, python
from releases import release

import volleysim as vs
from volleysim.derived.exploring import kept

BALANCE = "import volleysim as vs; print(vs.balance(vs.Trolley(rerolls=2, {})))"
SMALL = "sides=3, target=3"
COMPARE = "-m", "volleysim", "compare", "trolley", "--set", "rerolls=2"


class Consolation(vs.Trolley):
    def settle(self, table, offense, defense):
        if self.outcome(offense, defense)[0] != "derail":
            return super().settle(offense, defense)
        table.count("derail")
        table.end_round(0, 1)
        table.swap()
        return self.volley()


def rows():
    ours, theirs = sitting(ROOT), sitting(release("d9ef3e3"))
    for what, name, target in (
        ("`balance` on Trolley with two re-rolls, in a new process", "balance", 0.4),
        ("The same again after a change to `points`", "points", 0.15),
        ("`volleysim compare trolley --set rerolls=2`, a second time", "compare", 0.2),
    ):
        yield at_most(f"{what}, against d9ef3e3", ours[name] / theirs[name], target)
    yield at_most("Checking a kept graph against the phases, in `balance` on a house rule", share_of_checks(), 0.1)


def sitting(folder):
    """Each step's seconds, as a whole process. The kernels are compiled first, and no graph is kept at the start."""
    with tempfile.TemporaryDirectory() as cache:

        def seconds(*arguments):
            began = time.perf_counter()
            python(*arguments, cwd=folder, VOLLEYSIM_CACHE_DIR=cache)
            return time.perf_counter() - began

        seconds("-c", BALANCE.format(SMALL))
        times = {"balance": seconds("-c", BALANCE.format(""))}
        times["points"] = seconds("-c", BALANCE.format("points={3: 2, 4: 3, 5: 5, 6: 7}"))
        seconds(*COMPARE)
        return times | {"compare": seconds(*COMPARE)}


def share_of_checks():
    vs.balance(Consolation(sides=3, target=3), progress=False)
    check, spent = kept.first_misfit, []

    def timed(*arguments):
        began = time.perf_counter()
        found = check(*arguments)
        spent.append(time.perf_counter() - began)
        return found

    with mock.patch.object(kept, "first_misfit", timed):
        began = time.perf_counter()
        vs.balance(Consolation(), progress=False)
        return sum(spent) / (time.perf_counter() - began - sum(spent))
