"""The kernel: the readable engine's fast twin.

Every die is rolled. A throw is an index whose digits are the dice, and tables turn it into a hand, a keep and an
outcome. 64 matches advance together, a volley a round, in short loops that either vectorise or only look up.
No hot loop branches on a die, or stores to an address that depends on one: either would stall the others.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from volleysim.core.dice import Keys
from volleysim.core.fastdice import WORD_CAPACITY, chance, lowest_bit, next_word, split, split_in_halves, substream
from volleysim.core.jit import inlined, kernel
from volleysim.core.records import ALL_ENDED, EVENTS, LENGTH, MAX_STEPS, Records, close_drama, note_score

LANES = 64
ZERO, ONE = uint64(0), uint64(1)
#: A result is what the volley scored, and below it the outcome's place among the packed counts.
GAIN_SHIFT, PLACE_MASK = 6, 63

# The rows of the lanes' 64-bit state. COINS is two rows, one for each seat.
DICE, FRACTION, OFFENSE_ROLL, DEFENSE_ROLL, COUNTS, ROW, BORN, COINS = range(8)
# The rows of their 32-bit state. A side is twice its score plus its seat, so that one swap changes both.
OFFENSE, DEFENSE, SCORELINE, LAYER, RESULT = range(5)

Wide, Narrow = NDArray[np.uint64], NDArray[np.uint32]


class Race(NamedTuple):
    target: int
    first_score: int
    second_score: int
    #: The width of each outcome's count, all of which are packed in one word.
    count_bits: int


class Folded(NamedTuple):
    """The rules and two policies that flip no coins, folded so that a volley is two throws."""

    #: Axis: a side's ordered roll. Its share of the position: offense's hand × defense's hands + defense's hand.
    offense_positions: Narrow
    defense_positions: Narrow
    #: Whether the re-roll needs a word of its own.
    two_words: bool
    #: Axis: scoreline, which is OFFENSE × target + defense's score. Where its layer starts. Empty if there is one.
    layer_at: Narrow
    #: Axes: layer + position, then where the results of the chosen re-roll start and how many there are.
    rerolls: Narrow
    #: For each pair of keeps in turn, the result of each ordered roll of the other dice.
    results: NDArray[np.uint16]


class Side(NamedTuple):
    """One role's dice as in `volleysim.trolley.tables.Side`, and how both seats' policies play it."""

    options: NDArray[np.uint16]
    option_counts: NDArray[np.int64]
    finals: NDArray[np.uint16]
    starts: NDArray[np.int64]
    rolls: NDArray[np.int64]
    #: Axis: scoreline.
    layer_at: Narrow
    #: Axes: layer, offense's hand or keep, defense's hand. An option, or from `width` on a row of `thresholds`.
    layers: NDArray[Any]


class Stepwise(NamedTuple):
    """The rules and any two policies, a throw and a decision at a time."""

    offense: Side
    defense: Side
    two_words: bool
    #: Axes: mix, option.
    thresholds: NDArray[np.float64]
    #: Axis: seat.
    mistakes: NDArray[np.float64]
    #: Axes: offense's final hand, defense's.
    results: NDArray[np.uint16]


@kernel
def play(
    keys: Keys,
    first: int,
    step: int,
    records: Records,
    drama: bool,
    race: Race,
    folded: Folded | None,
    stepwise: Stepwise | None,
) -> int:
    """Play matches `first`, `first + step`, … into `records`, with whichever tables are not None."""
    wide, narrow = np.zeros((COINS + 2, LANES), np.uint64), np.zeros((RESULT + 1, LANES), np.uint32)
    live, started, rounds = ZERO, 0, 0
    # A lane with no match left to play goes on rolling unrecorded, which keeps every loop a fixed length.
    ended, spill_at = ~ZERO, 0
    while True:
        while ended:
            lane = lowest_bit(ended)
            ended &= ended - ONE
            if live >> lane & ONE:
                _close_record(records, wide, narrow, lane, rounds, race, drama)
            _restart(narrow, lane, race)
            live = live & ~(ONE << lane) | uint64(started < len(records)) << lane
            if started < len(records):
                wide[DICE, lane] = substream(keys.dice, first + started * step)
                wide[COUNTS, lane], wide[ROW, lane], wide[BORN, lane] = 0, started, rounds
                if stepwise is not None:
                    wide[COINS, lane] = substream(keys.first_coins, first + started * step)
                    wide[COINS + 1, lane] = substream(keys.second_coins, first + started * step)
                if drama:
                    note_score(records, started, race.first_score, race.second_score, race.target)
                started += 1
        if not live:
            return ALL_ENDED
        if rounds == spill_at:
            # No count can overflow, and no match can pass its limit, before the next visit.
            oldest = _spill_counts(records, wide, live, race)
            steps_left = np.int64(wide[BORN, oldest]) + MAX_STEPS - rounds
            if steps_left == 0:
                return np.int64(wide[ROW, oldest])  # type: ignore[return-value]
            spill_at += min((1 << race.count_bits) - 1, steps_left)  # type: ignore[assignment]

        if folded is not None:
            _folded_volleys(wide, narrow, folded)
        if stepwise is not None:
            _stepwise_volleys(wide, narrow, stepwise)
        ended = _score(wide, narrow, race)
        rounds += 1
        if drama:
            _follow_leads(records, wide, narrow, live, race)


@inlined
def _folded_volleys(wide: Wide, narrow: Narrow, tables: Folded) -> None:
    offense_rolls, defense_rolls = len(tables.offense_positions), len(tables.defense_positions)
    for lane in range(LANES):
        wide[DICE, lane], fraction = next_word(wide[DICE, lane])
        wide[OFFENSE_ROLL, lane], fraction = split_in_halves(fraction, offense_rolls)
        wide[DEFENSE_ROLL, lane], wide[FRACTION, lane] = split_in_halves(fraction, defense_rolls)
    if tables.two_words:
        for lane in range(LANES):
            wide[DICE, lane], wide[FRACTION, lane] = next_word(wide[DICE, lane])
    if len(tables.layer_at):
        for lane in range(LANES):
            narrow[LAYER, lane] = tables.layer_at[narrow[SCORELINE, lane]]
    for lane in range(LANES):
        attack, guard = wide[OFFENSE_ROLL, lane], wide[DEFENSE_ROLL, lane]
        position = uint64(narrow[LAYER, lane] + tables.offense_positions[attack] + tables.defense_positions[guard])
        reroll = split(wide[FRACTION, lane], tables.rerolls[position + position + ONE])[0]
        narrow[RESULT, lane] = tables.results[tables.rerolls[position + position] + reroll]


@inlined
def _stepwise_volleys(wide: Wide, narrow: Narrow, tables: Stepwise) -> None:
    offense, defense = tables.offense, tables.defense
    for lane in range(LANES):
        seat, scoreline = uint64(narrow[OFFENSE, lane]) & ONE, narrow[SCORELINE, lane]
        stream = wide[DICE, lane], ZERO, WORD_CAPACITY + ONE
        # Keeping nothing is the last keep.
        attack, stream = _throw(offense, len(offense.rolls) - 1, stream)
        guard, stream = _throw(defense, len(defense.rolls) - 1, stream)
        choice = offense.layers[offense.layer_at[scoreline], attack, guard]
        attack_kept = _keep(wide, lane, seat, tables, offense, attack, choice)
        choice = defense.layers[defense.layer_at[scoreline], attack_kept, guard]
        guard_kept = _keep(wide, lane, seat ^ ONE, tables, defense, guard, choice)
        if tables.two_words:
            stream = stream[0], ZERO, WORD_CAPACITY + ONE
        attack, stream = _throw(offense, attack_kept, stream)
        guard, stream = _throw(defense, guard_kept, stream)
        wide[DICE, lane], narrow[RESULT, lane] = stream[0], tables.results[attack, guard]


@inlined
def _throw(side: Side, kept: Any, stream: tuple[uint64, uint64, uint64]) -> tuple[Any, tuple[uint64, uint64, uint64]]:
    """Roll the dice that are not kept. A stream is its state, the rest of its word, and the outcomes spent of it."""
    state, fraction, spent = stream
    rolls = uint64(side.rolls[kept])
    if spent * rolls > WORD_CAPACITY:
        state, fraction = next_word(state)
        spent = ONE
    roll, fraction = split(fraction, rolls)
    return side.finals[uint64(side.starts[kept]) + roll], (state, fraction, spent * rolls)


@inlined
def _keep(wide: Wide, lane: int, seat: uint64, tables: Stepwise, side: Side, hand: Any, choice: Any) -> Any:
    """The keep that a choice comes to, after any coin flips."""
    option, width = uint64(choice), tables.thresholds.shape[1]
    if tables.mistakes[seat] > 0 and chance(_coin(wide, lane, seat)) < tables.mistakes[seat]:
        option = split(_coin(wide, lane, seat), side.option_counts[hand])[0]
    elif choice >= width:
        coin, option = chance(_coin(wide, lane, seat)), ZERO
        for place in range(side.options.shape[1]):
            option += uint64(tables.thresholds[choice, place] <= coin)
    return side.options[hand, option]


@inlined
def _coin(wide: Wide, lane: int, seat: uint64) -> uint64:
    wide[uint64(COINS) + seat, lane], word = next_word(wide[uint64(COINS) + seat, lane])
    return word


@inlined
def _score(wide: Wide, narrow: Narrow, race: Race) -> uint64:
    """Count each lane's result, and score it or swap roles. Returns the mask of the lanes whose match ended."""
    target, ended = uint32(race.target), ZERO
    for lane in range(LANES):
        gain = uint32(narrow[RESULT, lane] >> uint32(GAIN_SHIFT))
        scorer, other = uint32(narrow[OFFENSE, lane] + gain + gain), narrow[DEFENSE, lane]
        offense, defense = (scorer if gain else other), (other if gain else scorer)
        narrow[OFFENSE, lane], narrow[DEFENSE, lane] = offense, defense
        narrow[SCORELINE, lane] = offense * target + (defense >> uint32(1))
    for lane in range(LANES):
        wide[COUNTS, lane] += ONE << uint64(narrow[RESULT, lane] & uint32(PLACE_MASK))
        ended |= uint64(np.int32(narrow[OFFENSE, lane]) >= np.int32(2 * race.target)) << uint64(lane)
    return ended


@inlined
def _restart(narrow: Narrow, lane: uint64, race: Race) -> None:
    narrow[OFFENSE, lane], narrow[DEFENSE, lane] = 2 * race.first_score, 2 * race.second_score + 1
    narrow[SCORELINE, lane] = 2 * race.first_score * race.target + race.second_score


@inlined
def _scores(narrow: Narrow, lane: uint64) -> tuple[uint64, uint64]:
    """By seat."""
    offense, defense = uint64(narrow[OFFENSE, lane]), uint64(narrow[DEFENSE, lane])
    # Who won is a coin flip, so this swaps with a mask: a branch would be mispredicted.
    swap = (offense ^ defense) & (ZERO - (offense & ONE))
    return (offense ^ swap) >> ONE, (defense ^ swap) >> ONE


@inlined
def _close_record(
    records: Records, wide: Wide, narrow: Narrow, lane: uint64, rounds: int, race: Race, drama: bool
) -> None:
    row = wide[ROW, lane]
    records[row, 0], records[row, 1] = _scores(narrow, lane)
    records[row, LENGTH] = uint64(rounds) - wide[BORN, lane]
    _unpack_counts(records, row, wide[COUNTS, lane], race)
    if drama:
        close_drama(records, row)


@inlined
def _unpack_counts(records: Records, row: uint64, counts: uint64, race: Race) -> None:
    bits, column = uint64(race.count_bits), uint64(EVENTS)
    while column < uint64(records.shape[1]):
        records[row, column] += np.int32(counts & (ONE << bits) - ONE)
        counts >>= bits
        column += ONE


@inlined
def _spill_counts(records: Records, wide: Wide, live: uint64, race: Race) -> uint64:
    """Move the packed counts to the records. Returns the lane whose match began first."""
    oldest = lowest_bit(live)
    while live:
        lane = lowest_bit(live)
        live &= live - ONE
        _unpack_counts(records, wide[ROW, lane], wide[COUNTS, lane], race)
        wide[COUNTS, lane] = 0
        oldest = lane if wide[ROW, lane] < wide[ROW, oldest] else oldest
    return oldest


@inlined
def _follow_leads(records: Records, wide: Wide, narrow: Narrow, live: uint64, race: Race) -> None:
    while live:
        lane = lowest_bit(live)
        live &= live - ONE
        first, second = _scores(narrow, lane)
        note_score(records, wide[ROW, lane], np.int64(first), np.int64(second), race.target)
