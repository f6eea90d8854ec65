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
import costs
import duel
import fixes
import phases
import playtests
import race
import reports
import series
import studio

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
SECTIONS = {
    "race": race.kernel_rows,
    "report": reports.rows,
    "solvers": race.solver_rows,
    "duel": duel.rows,
    "coach": coach.rows,
    "ladder": duel.ladder,
    "threads": costs.thread_rows,
    "overhead": costs.overhead_rows,
    "start-up": costs.start_up_rows,
    "growth": costs.growth_rows,
    "large": reports.growth_rows,
    "phases": phases.rows,
    "series": series.rows,
    "playtests": playtests.rows,
    "fixes": fixes.rows,
    "studio": studio.rows,
    "billion": race.billion_rows,
}
WAYS = [*race.PEERS, race.OURS, race.LIMIT]


def table(header, rows):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, ["---"] * len(header), *rows])


def machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "jax", "icepool"))
    cores = len(os.sched_getaffinity(0))
    model = processor[1] if processor else platform.machine()
    return f"{model}, {cores} cores; Python {platform.python_version()}, {libraries}."


def race_table(rate):
    def rounded(figure):
        return f"{float(f'{figure:.3g}'):,.0f}"

    def line(way, label):
        return [label, *(rounded(rate[way, title]) for title in race.RACES)]

    lines = [*(line(way, way) for way in WAYS), line("optimal", "volleysim, `optimal` on the published rules")]
    lines.append(["Plain C, `optimal` on the published rules", "", rounded(rate[race.C_WITH_CARDS, "Championship"])])
    return table(["Matches a second, one thread", *race.RACES], lines)


def draw(rate, path):
    from matplotlib.figure import Figure

    def ways(title):
        return {way: rate[way, title] for way in WAYS}

    published = {"Plain C": rate[race.C_WITH_CARDS, "Championship"], race.OURS: rate["optimal", "Championship"]}
    panels = {
        "Trolley Volley": ways("Trolley Volley"),
        "Championship": published,
        "Without skills": ways("Championship"),
    }
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    colours = [{race.OURS: "#0072B2", race.LIMIT: "#DDDDDD"}.get(way, "#999999") for way in WAYS]
    for ax, (title, rates) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        bars = ax.barh(WAYS, [rates.get(way, 0) / 1e6 for way in WAYS], color=colours)
        ax.bar_label(bars, [f"{rates[way] / 1e6:.3g}" if way in rates else "" for way in WAYS], padding=3)
        ax.set_title(f"{title}: {rates[race.OURS] / rates['Plain C']:.1f} × plain C", loc="left")
        ax.set_xlabel("million matches a second, one thread")
        ax.margins(x=0.12)
        ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, help="run just these sections")
    parser.add_argument("--write-docs", action="store_true", help="put this run's figures in docs/speed.md")
    options = parser.parse_args()
    if options.only and options.write_docs:
        parser.error("the page holds one whole run, so --write-docs cannot go with --only")

    print(machine(), end="\n\n", flush=True)
    rows = []
    for name in options.only or SECTIONS:
        began = time.monotonic()
        for row in SECTIONS[name]():
            print("{:<84}{:>16}  {}".format(*row.cells()), flush=True)
            rows.append(row)
        print(race_table(race.rates()) + "\n" if name == "race" else "", end="")
        print(f"({name} took {time.monotonic() - began:.0f} s)\n", flush=True)

    if options.write_docs:
        rate = race.rates()
        draw(rate, PAGE.parent / "images" / "speed.png")
        figures = [machine(), race_table(rate), table(["Measure", "Figure", "Target"], [row.cells() for row in rows])]
        before, start, rest = PAGE.read_text("utf-8").partition("<!-- figures -->\n")
        PAGE.write_text(before + start + "\n\n".join(["", *figures, rest[rest.index("<!-- end -->") :]])[1:], "utf-8")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
