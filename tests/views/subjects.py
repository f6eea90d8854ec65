"""Small things to draw."""

from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd

import volleysim as vs
from tests.release.pig import Pig
from volleysim.core.study import Study

NAMES = ("<b>bold</b>", "$x$", "_name", "Zoë & Ñandú", "排球选手", r"$\broken{$")
CAVEAT = "These <i>cards</i> are made up."


def study(chart, table, **options):
    table = table.rename_axis(index="<u>rows</u>", columns="$columns$")
    return Study(question="<q>?", title="$5 for <b>, $6 for _x", table=table, chart=chart, measure="$y$", **options)


def named_studies():
    square = pd.DataFrame(np.arange(1, 37).reshape(6, 6) / 201, NAMES, NAMES)
    intervals = pd.DataFrame([(at / 10, at / 10 - 0.05, at / 10 + 0.1) for at in range(6)], NAMES)
    return {
        "bars": study("bars", intervals.set_axis(["value", "low", "high"], axis=1), percent=True, reference=0.0),
        "stacked": study("stacked", square, percent=True),
        "lines": study("lines", square.reset_index(drop=True)),
        "heatmap": study("heatmap", square, percent=True),
        "table": study("table", square.iloc[:, :2]),
    }


class Studied(Pig):
    """Pig with studies full of awkward names, a caveat, and an unclear rule."""

    name = "studied"
    title = "Pig <script>alert(1)</script>"
    unclear_rules = {"sides": (6, 4)}  # noqa: RUF012

    def caveat(self):
        return CAVEAT

    def studies(self, *, rng=0, progress=None):
        return named_studies()


GAME = Studied(target=10)
HANDICAPPED = vs.Trolley(target=8, start=(3, 0), offense_dice=3, sides=5)


@cache
def subjects():
    """By name, an object of every kind, with all of its charts."""
    simulated = {"method": "simulate", "matches": 200, "rng": 0}
    return {
        "simulated": (vs.simulate(GAME, "hold", "random", matches=300, rng=0), "win_rate length margin events"),
        "exact": (vs.evaluate(GAME), "win_rate length margin events"),
        "replay": (vs.replay(GAME, rng=0), "score"),
        "solution": (vs.solve(GAME), "by_score"),
        "game": (GAME, "bars stacked lines heatmap table balance"),
        "tournament": (vs.tournament(GAME, **simulated), "matrix ratings"),
        "balance": (vs.balance(GAME), "chances drama"),
        "comparison": (vs.compare(GAME, GAME.replace(target=6), **simulated), "chances length differences"),
        "sweep": (vs.sweep(GAME, {"target": [4, 6, 8], "sides": [4, 6]}), "lines heatmap length_lines length_heatmap"),
        "tuning": (vs.tune(GAME, {"target": [4, 6, 8]}, {"mean_length": 2}), "distance mean_length"),
    }


class Page(HTMLParser):
    """What a parser makes of some HTML or SVG."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.pieces = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.pieces.append(data)

    def values(self, attribute):
        return [value for name, value in self.attributes if name == attribute]

    @property
    def text(self):
        return " ".join(" ".join(self.pieces).split())
