import inspect
import json as json_module
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

import volleysim as vs
from volleysim.cli import jobs, terminal, values
from volleysim.cli.commands import EXACT
from volleysim.cli.options import GameName, Json, Settings
from volleysim.core.errors import InputError, NotSolvableError

if TYPE_CHECKING:
    import pandas as pd

    from volleysim.core.game import Game

PLACE = EXACT, 20
_TROLLEY, _CHAMPIONSHIP = Group("Trolley Volley", sort_key=1), Group("Championship", sort_key=2)
_OWN = Group("Your own game or house rule", sort_key=3)
Several: TypeAlias = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def advise(
    game: GameName,
    /,
    *,
    score: Annotated[Several, Parameter(metavar="A,B", help="As in 2,3: the side that chooses comes first.")] = None,
    offense: Annotated[
        Several, Parameter(group=_TROLLEY, metavar="DICE", help="Offense's dice, as in 1,3,5,6.")
    ] = None,
    defense: Annotated[Several, Parameter(group=_TROLLEY, metavar="DICE", help="Defense's dice.")] = None,
    kept: Annotated[
        Several,
        Parameter(
            group=_TROLLEY, metavar="DICE", help="The dice that offense kept, or none. Asks for defense's choice."
        ),
    ] = None,
    rerolls_left: Annotated[
        str | None, Parameter(group=_TROLLEY, metavar="N", help="This round of re-rolling and those after it.")
    ] = None,
    roll: Annotated[
        str | None,
        Parameter(
            group=_CHAMPIONSHIP, metavar="ROLL", help="pick, serve, reception, pass, attack, block, or a house rule's."
        ),
    ] = None,
    value: Annotated[
        str | None,
        Parameter(group=_CHAMPIONSHIP, metavar="N", help="The value so far, or the incoming ball on a reception."),
    ] = None,
    hand: Annotated[
        Several, Parameter(group=_CHAMPIONSHIP, metavar="CARDS", help="Your cards, as in power_spike,lucky_shot.")
    ] = None,
    other_hand: Annotated[
        Several, Parameter(group=_CHAMPIONSHIP, metavar="CARDS", help="The other side's cards.")
    ] = None,
    skips: Annotated[
        Several, Parameter(group=_CHAMPIONSHIP, metavar="ROLLS", help="Later rolls that a card has already skipped.")
    ] = None,
    serves_first: Annotated[
        bool | None,
        Parameter(group=_CHAMPIONSHIP, negative="--serves-second", help="On the pick. By default you serve first."),
    ] = None,
    serving: Annotated[
        bool | None,
        Parameter(group=_CHAMPIONSHIP, negative="--receiving", help="Under side-out scoring, whether you served."),
    ] = None,
    decision: Annotated[
        str | None, Parameter(group=_OWN, metavar="PHASE", help="The phase that asks, if several do.")
    ] = None,
    at: Annotated[
        list[str] | None,
        Parameter(
            group=_OWN, metavar="NAME=VALUE", help="What the phase shows, as in turn_total=12. Repeat it for each."
        ),
    ] = None,
    settings: Settings = None,
    json: Json = False,
    out: Annotated[
        str | None, Parameter(("--out", "-o"), metavar="FILE", help="Also save the table, as .csv or .xlsx.")
    ] = None,
) -> None:
    """Rank the choices in one position, best first.

    For example:
      volleysim advise trolley --offense 1,3,5,6 --defense 2,5
      volleysim advise trolley --offense 1,3,5,6 --defense 2,5 --kept 3 --score 20,23
      volleysim advise championship --roll attack --value 3 --hand power_spike --score 2,3
      volleysim advise pig.py:Pig --at turn_total=12 --score 40,55
    """
    from volleysim.cli import inputs, show
    from volleysim.core.game import one_set
    from volleysim.core.saved import envelope
    from volleysim.files.tables import TABLE_SUFFIXES, write_table

    match = inputs.game_of(game, settings or ())
    rules = one_set(match)
    jobs.check_output(out, TABLE_SUFFIXES)
    faces = [face for role in ("offense", "defense") for face in getattr(rules, f"{role}_faces", None) or ()]
    sides = max([getattr(rules, "sides", 6), *faces])
    given: dict[str, Any] = {
        "score": _numbers("--score", score),
        "offense": _numbers("--offense", offense, sides),
        "defense": _numbers("--defense", defense, sides),
        "kept": _numbers("--kept", kept, sides),
        "rerolls_left": values.count("--rerolls-left", rerolls_left),
        "roll": roll,
        "value": values.count("--value", value),
        "hand": _names(hand),
        "other_hand": _names(other_hand),
        "skips": _names(skips),
        "serves_first": serves_first,
        "serving": serving,
    }
    position = {name: entry for name, entry in given.items() if entry is not None}
    shown = _shown(position, decision, at or ())
    adviser: Callable[..., pd.DataFrame] | None = None
    if isinstance(rules, vs.Trolley | vs.Championship) and (position.keys() - {"score"} or not shown):
        adviser = vs.trolley.advise if isinstance(rules, vs.Trolley) else vs.championship.advise
        _check_flags(adviser, rules, position, shown)
    elif not isinstance(rules, vs.PhasedGame):
        raise NotSolvableError(f"{rules.title} has no exact advice.", advice="Use simulate to compare policies.")
    elif strangers := [_flag(name) for name in position if name != "score"]:
        raise InputError(f"{strangers[0]} is not for {rules.title}.", advice="Give what it shows with --at.")
    position |= shown
    with redirect_stdout(sys.stderr):  # A user's phase may print.
        advice = (adviser or vs.PhasedGame.advise)(rules, **position)
    header = list(advice.columns)
    rows = [[_worded(option), *figures] for option, *figures in advice.astype(object).values.tolist()]
    if out is not None:
        write_table(out, header, rows)
    if json:
        options = [dict(zip(header, row, strict=True)) for row in rows]
        data = envelope("advice", {"rules": rules.to_data(), "position": position, "options": options})
        terminal.document(json_module.dumps(data, indent=2) + "\n")
    else:
        scope = "The chances are for this set. What is best for the set is best for the match."
        show.advice(rules, header, rows, [*filter(None, ["" if match is rules else scope, rules.caveat()])])


def _shown(position: dict[str, Any], decision: str | None, at: Sequence[str]) -> dict[str, Any]:
    """What --decision and --at say."""
    shown: dict[str, Any] = {"decision": decision} if decision else {}
    for name, text in (values.named(entry, "--at turn_total=12") for entry in at):
        if name in shown or name in position:
            raise InputError(f"{name} is given twice.")
        shown[name] = _frozen(values.value(text))
    return shown


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _check_flags(adviser: Callable[..., object], game: "Game", position: dict[str, Any], shown: dict[str, Any]) -> None:
    _, *parameters = inspect.signature(adviser).parameters.values()
    named = {one.name: one for one in parameters if one.kind is not one.VAR_KEYWORD}
    for name in position.keys() - named.keys():
        flags = ", ".join(_flag(name) for name in named if name != "round")
        raise InputError(f"{_flag(name)} is not for {game.title}. It takes {flags}.")
    for name in shown.keys() - named.keys() if len(named) == len(parameters) else ():
        raise InputError(f"{name} does not go with those flags.", advice="Give all that the choice shows with --at.")
    if missing := [_flag(name) for name, one in named.items() if one.default is one.empty and name not in position]:
        raise InputError(f"give {' and '.join(missing)}. See volleysim advise --help.")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _worded(option: object) -> str:
    """Dice to keep, a hand to pick, a card to play, or None to hold."""
    if type(option) is tuple:
        return (", " if any(isinstance(part, str) for part in option) else " ").join(map(str, option)) or "nothing"
    return "hold" if option is None else str(option)


def _names(typed: list[str] | None) -> tuple[str, ...] | None:
    if typed is None:
        return None
    names = (name.strip("()[]'\" ") for name in ",".join(typed).split(","))
    return tuple(name for name in names if name.casefold() not in ("", "none", "nothing"))


def _numbers(option: str, typed: list[str] | None, sides: int | None = None) -> tuple[int, ...] | None:
    """`1,3,5`, `1 3 5` or `2-3`. Dice with fewer than ten `sides` may also run together, as in `135`."""
    if (names := _names(typed)) is None:
        return None
    text = " ".join(names)
    if not re.fullmatch(r"([0-9]{1,9}(( +|[-:])[0-9]{1,9})*)?", text):
        raise InputError(f'{option} must be whole numbers with commas between, as in 2,3, not "{text}".')
    return tuple(map(int, re.findall("[0-9]" if sides and sides < 10 else "[0-9]+", text)))
