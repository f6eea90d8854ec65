"""Measure everything in one run and print the ratios. Exits 1 if a target is missed.

Run it on Linux, with a C compiler, while nothing else runs.
"""

import argparse
import os
import platform
import re
import sys
import time
from importlib.metadata import version
from pathlib import Path

import coach
import coach_luck
import costs
import duel
import exploring
import fixes
import kernels
import playtests
import race
import rates
import reports
import series
import solving
import studies
import studio
import workbench

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
SECTIONS = {
    "rates": rates.rows,
    "race": race.kernel_rows,
    "kernels": kernels.rows,
    "exploring": exploring.rows,
    "solving": solving.rows,
    "workbench": workbench.rows,
    "studies": studies.rows,
    "report": reports.rows,
    "solvers": race.solver_rows,
    "duel": duel.rows,
    "coach": coach.rows,
    "advice": coach.advice_rows,
    "luck": coach_luck.rows,
    "ladder": duel.ladder,
    "threads": costs.thread_rows,
    "overhead": costs.overhead_rows,
    "start-up": costs.start_up_rows,
    "growth": costs.growth_rows,
    "large": reports.growth_rows,
    "series": series.rows,
    "playtests": playtests.rows,
    "fixes": fixes.rows,
    "studio": studio.rows,
    "billion": race.billion_rows,
}
#: The rows that a user chooses by. Only these go on the page.
SHOWN = (
    "Matches a second",
    "Against plain C",
    "icepool's minimax",
    "Solving all of Trolley Volley, against",
    "Solving all of the Championship, against",
    "Exploring and solving Trolley with two re-rolls",
    "Exploring and solving the Championship with the pick",
    "Exploring and solving the Championship with eight cards",
    "`volleysim report` from an empty cache:",
    "`volleysim report` again:",
    "`volleysim report` again with a new seed:",
    "Studio: from an edit of Trolley",
)
WAYS = [*race.PEERS, race.OURS, race.LIMIT]


def table(header, rows):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, ["---"] * len(header), *rows])


def machine():
    about = Path("/proc/cpuinfo").read_text()
    processor, vectors = re.search(r"model name\s*: (.*)", about), "with" if "avx512f" in about else "without"
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "icepool"))
    cores = len(os.sched_getaffinity(0))
    model = processor[1] if processor else platform.machine()
    return f"{model} {vectors} AVX-512, {cores} cores; Python {platform.python_version()}, {libraries}."


def race_table(rate):
    def rounded(figure):
        return f"{float(f'{figure:.3g}'):,.0f}"

    def line(way, label):
        return [label, *(rounded(rate[way, title]) for title in race.RACES)]

    lines = [*(line(way, way) for way in WAYS), line("optimal", "volleysim, `optimal` on the published rules")]
    lines.append(["Plain C, `optimal` on the published rules", "", rounded(rate[race.C_WITH_CARDS, "Championship"])])
    return table(["Matches a second, one thread", *race.RACES], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, help="run just these sections")
    parser.add_argument("--write-docs", action="store_true", help="put this run's figures in docs/speed.md")
    options = parser.parse_args()

    print(machine(), end="\n\n", flush=True)
    rows = []
    for name in options.only or SECTIONS:
        began = time.monotonic()
        for row in SECTIONS[name]():
            print("{:<84} {:>15}  {}".format(*row.cells()), flush=True)
            rows.append(row)
        print(race_table(race.rates()) + "\n" if name == "race" else "", end="")
        print(f"({name} took {time.monotonic() - began:.0f} s)\n", flush=True)

    if options.write_docs:
        shown = {start: [row for row in rows if row.what.startswith(start)] for start in SHOWN}
        if missing := [start for start, own in shown.items() if not own]:
            sys.exit(f"the page needs rows that this run left out: {missing}")
        figures = [machine(), table(["Measure", "Figure"], [row.cells()[:2] for own in shown.values() for row in own])]
        before, start, rest = PAGE.read_text("utf-8").partition("<!-- figures -->\n")
        PAGE.write_text(before + start + "\n\n".join(["", *figures, rest[rest.index("<!-- end -->") :]])[1:], "utf-8")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
