"""The best choice in one position."""

import json as json_module
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from inspect import signature
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from cyclopts import Group, Parameter, Token

import volleysim as vs
from volleysim.cli import inputs, jobs, terminal, values
from volleysim.cli.options import COUNT, OUT, GameName, Json, Settings
from volleysim.core.errors import InputError, NotSolvableError

if TYPE_CHECKING:
    import pandas as pd


def _words(_: object, tokens: Sequence[Token]) -> tuple[str, ...]:
    words = (word.strip("()[]'\" ") for token in tokens for word in token.value.split(","))
    return tuple(word for word in words if word.casefold() not in ("", "none", "nothing"))


Several: TypeAlias = Annotated[tuple[str, ...] | None, Parameter(consume_multiple=True, converter=_words)]
Dice: TypeAlias = Annotated[Several, Parameter(metavar="DICE")]
Cards: TypeAlias = Annotated[Several, Parameter(metavar="CARDS")]
_OWN = Group("Your own game or house rule", sort_key=3)


@Parameter(name="*", group=Group("Trolley Volley", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class TrolleyFlags:
    offense: Annotated[Dice, Parameter(help="Offense's dice, as in 1,3,5,6.")] = None
    defense: Annotated[Dice, Parameter(help="Defense's dice.")] = None
    kept: Annotated[Dice, Parameter(help="The dice that offense kept, or none. Asks for defense's choice.")] = None
    rerolls_left: Annotated[int | None, COUNT, Parameter(help="This round of re-rolling and those after it.")] = None


@Parameter(name="*", group=Group("Championship", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class ChampionshipFlags:
    roll: Annotated[
        str | None, Parameter(metavar="ROLL", help="pick, serve, reception, pass, attack, block, or a house rule's.")
    ] = None
    value: Annotated[int | None, COUNT, Parameter(help="The value so far, or the incoming ball on a reception.")] = None
    hand: Annotated[Cards, Parameter(help="Your cards, as in power_spike,lucky_shot.")] = None
    other_hand: Annotated[Cards, Parameter(help="The other side's cards.")] = None
    skips: Annotated[Several, Parameter(metavar="ROLLS", help="Later rolls that a card has already skipped.")] = None
    serves_first: Annotated[
        bool | None, Parameter(negative="--serves-second", help="On the pick. By default you serve first.")
    ] = None
    serving: Annotated[
        bool | None, Parameter(negative="--receiving", help="Under side-out scoring, whether you served.")
    ] = None


_NO_DICE, _NO_ROLL = TrolleyFlags(), ChampionshipFlags()


def advise(
    game: GameName,
    /,
    *,
    score: Annotated[Several, Parameter(metavar="A,B", help="As in 2,3: the side that chooses comes first.")] = None,
    trolley: TrolleyFlags = _NO_DICE,
    championship: ChampionshipFlags = _NO_ROLL,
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
    out: Annotated[str | None, OUT, Parameter(help="Also save the table, as .csv or .xlsx.")] = None,
) -> None:
    """Rank the choices in one position, best first.

    For example:
      volleysim advise trolley --offense 1,3,5,6 --defense 2,5
      volleysim advise trolley --offense 1,3,5,6 --defense 2,5 --kept 3 --score 20,23
      volleysim advise championship --roll attack --value 3 --hand power_spike --score 2,3
      volleysim advise pig.py:Pig --at turn_total=12 --score 40,55
    """
    from volleysim.cli import show
    from volleysim.core.game import one_set
    from volleysim.core.saved import envelope
    from volleysim.files.tables import TABLE_SUFFIXES, write_table

    match = inputs.game_of(game, settings)
    rules = one_set(match)
    jobs.check_output(out, TABLE_SUFFIXES, inputs.files_in_use)
    position = _position(rules, {"score": score} | asdict(trolley) | asdict(championship))
    shown = _shown(position, decision, at or ())
    adviser: Callable[..., pd.DataFrame] = vs.PhasedGame.advise
    if isinstance(rules, vs.Trolley | vs.Championship) and (position.keys() - {"score"} or not shown):
        adviser = vs.trolley.advise if isinstance(rules, vs.Trolley) else vs.championship.advise
        _check_flags(adviser, rules.title, position, shown)
    elif not isinstance(rules, vs.PhasedGame):
        raise NotSolvableError(f"{rules.title} has no exact advice.", advice="Use simulate to compare policies.")
    elif strangers := [_flag(name) for name in position if name != "score"]:
        raise InputError(f"{strangers[0]} is not for {rules.title}.", advice="Give what it shows with --at.")
    position |= shown
    with redirect_stdout(sys.stderr):  # A user's phase may print.
        advice = adviser(rules, **position)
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


def _position(rules: object, flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given. Dice may run together, as in `135`, unless a face has two digits."""
    position = {name: entry for name, entry in flags.items() if entry is not None}
    faces = [face for role in ("offense", "defense") for face in getattr(rules, f"{role}_faces", None) or ()]
    die = "[0-9]" if max([getattr(rules, "sides", 6), *faces]) < 10 else "[0-9]+"
    for name, number in {"score": "[0-9]+", "offense": die, "defense": die, "kept": die}.items():
        if name in position:
            text = " ".join(position[name])
            if not re.fullmatch(r"([0-9]{1,9}(( +|[-:])[0-9]{1,9})*)?", text):
                raise InputError(f'--{name} must be whole numbers with commas between, as in 2,3, not "{text}".')
            position[name] = tuple(map(int, re.findall(number, text)))
    return position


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


def _check_flags(adviser: Callable[..., object], title: str, position: dict[str, Any], shown: dict[str, Any]) -> None:
    _, *parameters = signature(adviser).parameters.values()
    named = {one.name: one for one in parameters if one.kind is not one.VAR_KEYWORD}
    for name in position.keys() - named.keys():
        flags = ", ".join(_flag(name) for name in named if name != "round")
        raise InputError(f"{_flag(name)} is not for {title}. It takes {flags}.")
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
