from itertools import product

import numpy as np
from scipy.sparse import csr_array

import volleysim as vs
from volleysim.championship.accelerator.exact.chain import Flow
from volleysim.core.chain import Chain, expectation
from volleysim.engines import engine_of


def test_summing_the_hands_out_of_the_chain_changes_no_figure():
    game = vs.Championship(hands=(("setter_dump",), ("power_spike",)), target=4)
    paired = engine_of(game).pair(vs.policies.Clutch(3), vs.policies.Random())
    flow = Flow(paired.cases, paired.strategies)

    # The whole chain, whose states are the two scores, the server and the pair of hands.
    shape = 5, 5, 2, 4
    first, second, server, pair = np.indices(shape).reshape(4, -1)
    on = np.flatnonzero(np.maximum(first, second) < game.target)
    found = flow.rallies(np.array([first[on], second[on]]), server[on], np.eye(4)[pair[on]])
    steps, events = np.zeros((len(pair), len(pair))), np.zeros((len(pair), len(game.event_names())))
    events[on] = found.events
    for winner, left in product(range(2), range(4)):
        after = np.ravel_multi_index((first[on] + 1 - winner, second[on] + winner, winner, left), shape)
        steps[on, after] = found.ends[:, winner, left]
    start = np.append(flow.opening(), np.zeros(len(pair) - 4))
    whole = Chain(start, np.column_stack([first, second]), csr_array(steps), events)

    expected, summed = (expectation(game, chain, drama=True) for chain in (whole, paired.chain()))
    np.testing.assert_allclose(summed.means, expected.means, atol=1e-12, rtol=0)
