"""How the kernel stores a match: its records and its codes. Players are their indices in the roster.

What both teams see is in an `OpenTable`, and the rest is in a `World`. A bot is handed the table and its own hand and
nothing else, so it cannot peek, and the readable engine can put the same question to it from a `View`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined

Book: TypeAlias = Any
Bot: TypeAlias = Any
OpenTable: TypeAlias = Any
World: TypeAlias = Any
#: How many of each bonus card a team holds.
Hand: TypeAlias = NDArray[np.int64]


def _codes(count: int, start: int = 0) -> list[int]:
    # Numba compiles a function afresh for each Python integer that is passed to it, but once for all NumPy ones.
    return list(np.arange(start, start + count))


#: Room for the largest roster, a study's guest and a hole; the largest deck; and the longest list of options.
#: As an index, NOTHING is the last slot.
SLOTS, PILE_SLOTS, OPTION_SLOTS = 256, 4701, 2048
#: Rows that are a power of two apart would push each other out of the processor's cache.
_ROW = SLOTS + 40

MAX_DIGS = 100
MAX_EXTRA_POINTS = 10_000
PLAYERS_SECTION, DECK_SECTION, POINTS_SECTION = _codes(3)

#: UNASKED stands for an option that is still to be chosen. NOTHING is the option None, and a hole.
UNASKED, NOTHING = _codes(2, -2)
#: The total of an X, and of a hole that does not block. Both are below any real total, whatever the boosts.
FAULT, NO_BLOCK = _codes(2, -1_000_000)

#: What the table waits for: a decision, in the order of `view.Decision`, or else one of the last three.
DRAFT, LINE_UP, SETTER, BETWEEN, SERVING, SETTING, HITTING, CONTEST, ANSWER, REPLACE, SETTLE, HOLES, OVER = _codes(13)
NO_CONTEST, AT_SERVE, AT_BLOCK, AT_DIG = _codes(4)
#: A hole uses NO_SKILL.
SERVE, PASS, HIT, BLOCK, NO_SKILL = _codes(5)
#: In the order of `cards.card_table`. A skill's +1 boost has the skill's code, and its +2 boost is `DOUBLE` higher.
#: A designer's cards run from FIRST_NEW to `book.kinds`, and there is room for CARD_KINDS in all.
DOUBLE, CARD_KINDS = 4, 47
ROLL_AGAIN, FREEZE, OUCH, SWAP, FREE_AGENT, NO_WAY, SMILE, FIRST_NEW = _codes(8, 8)
(SUBSTITUTION,) = _codes(1, CARD_KINDS)
#: In the order of `cards.EVENTS`. Card `i` is counted at `PLAYED + i`.
SERVE_FAULT, PASS_FAULT, ACE, HIT_FAULT, BLOCK_FAULT, ROOF, ROLL_OFF, KILL, INJURY, STALLED = _codes(10)
SERVER_WON, DUG, LOOP_REROLL, SUBSTITUTED, PLAYED = _codes(5, 10)


def _record(**fields: Any) -> np.dtype[np.void]:
    """Each field is a shape of 64-bit integers, or a type."""
    typed = [(name, np.int64, kind) if isinstance(kind, tuple) else (name, kind) for name, kind in fields.items()]
    return np.dtype((np.record, typed))


#: The rules.
BOOK = _record(
    target=(),
    win_by=(),
    start=(2,),
    players=(),
    face_up=(),
    team_size=(),
    hand_size=(),
    #: Whether `turn_roll` is "action".
    by_action=(),
    reroll_after=(),
    snake=(),
    first_server=(),
    side_out_draw=(),
    kinds=(),
    deck=(CARD_KINDS,),
    #: The deck again, a card at a time.
    pile_size=(),
    pile=(PILE_SLOTS,),
    #: Axis: card. The fields of a `BonusCard`, and 0 for the other cards.
    amount=(CARD_KINDS,),
    on_other=(CARD_KINDS,),
    draws=(CARD_KINDS,),
    #: Axes: whether they act on the other team, the skill that that team uses. The cards that fit, as bits.
    fits=(2, 5),
    #: Fixed teams. The sizes are 0 for a draft.
    team_sizes=(2,),
    teams=(2, 12),
    #: A study's gift. Its guest has the index `players`.
    guest_seat=(),
    extra_seat=(),
    extra_card=(),
    #: Axes: player, skill, face. Face 0 holds a middling total, for a roll that is still to come. A hole has a row.
    totals=(SLOTS, 4, 8),
    #: Bit `p` stands for position `p`. A setter's have an axis for the face.
    serve_zones=(SLOTS,),
    hit_zones=(SLOTS,),
    set_zones=(SLOTS, 8),
)

#: What both teams can see. Pairs of numbers are by seat.
TABLE = _record(
    phase=(),
    #: The team that decides.
    seat=(),
    server=(),
    #: For LINE_UP and REPLACE, the position to fill.
    position=(),
    #: From the end of a point until its holes are filled. Otherwise NOTHING.
    point_winner=(),
    #: For ANSWER, the move that began the chain of No Ways.
    pending=(),
    no_ways=(),
    attacker=(),
    contest=(),
    origin=(),
    target=(),
    hit_total=(),
    #: In a contest, the two totals with their boosts.
    attack=(),
    defense=(),
    passes=(),
    digs=(),
    face_up_size=(),
    face_down_size=(),
    pile_size=(),
    score=(2,),
    setter=(2,),
    roll=(2,),
    boost=(2,),
    frozen=(2,),
    substituted=(2,),
    bench_size=(2,),
    #: Axes: seat, position.
    court=(2, 8),
    discards=(CARD_KINDS,),
    bench=(2, SLOTS),
    #: Axis: player.
    partner=(SLOTS,),
    face_up=(SLOTS,),
    #: In the roster's order.
    face_down=(SLOTS,),
)

#: What a team cannot see, and the kernel's own notes.
WORLD = _record(
    #: The streams' states. Both piles are shuffled as they are drawn, a card at a time.
    origin=np.uint64,
    dice=np.uint64,
    players_dice=np.uint64,
    deck_dice=np.uint64,
    first_coins=np.uint64,
    second_coins=np.uint64,
    points=(),
    #: Bit `seat`: its bot wanted no change at a break, and teams, serve and hands have gained nothing since.
    content=(),
    hands=(2, CARD_KINDS),
    events=(int(PLAYED) + CARD_KINDS,),
    #: Each pile runs from its top to its end.
    players_top=(),
    players_end=(),
    pile_top=(),
    pile_end=(),
    players=(SLOTS,),
    pile=(PILE_SLOTS,),
    option_count=(),
    options=(OPTION_SLOTS,),
)

#: A built-in policy. The tactician's figures are in thousandths, and a card's price is in thousandths of a point.
BOT = _record(
    is_greedy=(),
    #: The chance that a decision is a random option instead.
    mistakes=np.float64,
    #: Bit `phase`: `play_on` leaves those decisions to its caller.
    hands_over=(),
    injury=(),
    #: What a card from the pile is worth.
    draw_price=(),
    #: What each card is worth in the hand while much of the match is left.
    prices=(CARD_KINDS,),
    #: The least gain for which two players are tied into a pair.
    pair_price=(),
    #: Axis: player. What it is worth in the draft, and on top of that as the setter.
    rating=(SLOTS,),
    setting=(SLOTS,),
    #: Axes: whether its team serves, position, player. Its worth there now, and over the rotations from there on.
    #: In `worth` the first index is 2 where the serve may go, and 3 higher for the setter.
    worth=(6, 8, _ROW),
    promise=(2, 8, _ROW),
    #: The same axes. Its promise, less some of what it would promise in a position that is filled later.
    claim=(2, 8, _ROW),
)


@inlined
def packed(name: int, player: int, other: int) -> int:
    """A `Move` as one number. A card with no target is its own code."""
    return name | (player + 1) << 8 | (other + 1) << 20


@inlined
def unpacked(move: int) -> tuple[int, int, int]:
    return move & 0xFF, (move >> 8 & 0xFFF) - 1, (move >> 20) - 1
