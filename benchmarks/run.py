"""Measure everything in one run and print the ratios. Exits 1 if a target is missed.

Run it on Linux, with a C compiler, while nothing else runs.
"""

import argparse
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

import costs
import duel
import race

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
SECTIONS = {
    "solvers": race.solver_rows,
    "duel": duel.rates,
    "ladder": duel.ladder,
    "threads": costs.thread_rows,
    "overhead": costs.overhead_rows,
    "start-up": costs.start_up_rows,
    "growth": costs.growth_rows,
    "memory": costs.memory_rows,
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
    def line(way, label):
        return [label, *(f"{float(f'{rate[way, title]:.3g}'):,.0f}" for title in race.RACES)]

    lines = [*(line(way, way) for way in WAYS), line("optimal", "volleysim, `optimal` on the published rules")]
    return table(["Matches a second, one thread", *race.RACES], lines)


def draw(rate, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    colours = [{race.OURS: "#0072B2", race.LIMIT: "#DDDDDD"}.get(way, "#999999") for way in WAYS]
    for ax, title in zip(figure.subplots(1, 2, sharey=True), race.RACES, strict=True):
        bars = ax.barh(WAYS, [rate[way, title] / 1e6 for way in WAYS], color=colours)
        ax.bar_label(bars, fmt="%.3g", padding=3)
        ax.set_title(f"{title}: {rate[race.OURS, title] / rate['Plain C', title]:.1f} times plain C", loc="left")
        ax.set_xlabel("million matches a second, one thread")
        ax.margins(x=0.12)
        ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=["race", *SECTIONS], help="run just these sections")
    parser.add_argument("--write-docs", action="store_true", help="put this run's figures in docs/speed.md")
    options = parser.parse_args()
    if options.only and options.write_docs:
        parser.error("the page holds one whole run, so --write-docs cannot go with --only")

    chosen, sections = options.only or ["race", *SECTIONS], []
    print(machine(), end="\n\n", flush=True)
    if "race" in chosen:
        rate = race.rates()
        print(race_table(rate), end="\n\n")
        sections.append(race.kernel_rows(rate))
    rows = []
    for section in [*sections, *(measure() for name, measure in SECTIONS.items() if name in chosen)]:
        for row in section:
            print("{:<84}{:>16}  {}".format(*row.cells()), flush=True)
            rows.append(row)

    if options.write_docs:
        draw(rate, PAGE.parent / "images" / "speed.png")
        figures = [machine(), race_table(rate), table(["Measure", "Figure", "Target"], [row.cells() for row in rows])]
        before, start, rest = PAGE.read_text("utf-8").partition("<!-- figures -->\n")
        PAGE.write_text(before + start + "\n\n".join(["", *figures, rest[rest.index("<!-- end -->") :]])[1:], "utf-8")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
