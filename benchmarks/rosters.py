"""Rosters of Volleyball Duel that are generated from a seed. The cards are fiction."""

import numpy as np

import volleysim as vs

#: For each role, how many cards and their mean serve, pass, hit and block.
ROLES = {
    "setter": (5, (5.5, 6.3, 4.8, 5.2)),
    "middle_blocker": (6, (5.2, 4.8, 6.6, 7.0)),
    "outside_hitter": (9, (6.1, 5.9, 6.9, 5.1)),
    "defensive_specialist": (5, (5.6, 7.3, 4.5, 4.4)),
}


def generated_roster(seed):
    """25 cards. The seed also sets their character: how strong each skill is, how many zones, how many faults."""
    rng = np.random.default_rng(seed)
    tilt, faults, reach, back_row = rng.normal(0, 0.35, 4), rng.uniform(0.4, 0.9), rng.uniform(0, 1), rng.uniform(1, 12)

    def zones(count, weights):
        chances = np.array(weights) / sum(weights)
        return sorted(rng.choice(np.arange(1, 7), np.clip(round(count), 1, 5), replace=False, p=chances).tolist())

    def modifiers():
        faces = [0, -int(rng.random() < 0.3), 0, 0, int(rng.random() < 0.25), int(rng.random() < 0.4)]
        if rng.random() < faults:
            faces[int(rng.random() < 0.2)] = "X"
        return faces

    cards, court = [], [back_row, 1, 1, 1, back_row, back_row]
    for role, (count, means) in ROLES.items():
        for _ in range(count):
            talent = rng.normal(0, 0.55)
            serve, passing, hit, block = np.clip(
                np.round(means + tilt + talent + rng.normal(0, 0.75, 4)), 4, 8
            ).tolist()
            sets = [zones(1 + face / 2 + talent + rng.normal(0, 0.4), [0.3, 4, 3, 12, 0.1, 1]) for face in range(6)]
            cards.append(
                vs.duel.Player(
                    name=f"Card {len(cards) + 1}",
                    role=role,
                    serve=int(serve),
                    pass_=int(passing),
                    hit=int(hit),
                    block=int(block),
                    serve_zones=zones(2 + (serve - 6) * reach / 2 + rng.normal(0, 0.5), [w**2 for w in court]),
                    hit_zones=zones(2.5 + (hit - 6) * reach / 2 + rng.normal(0, 0.5), court),
                    **{f"{skill}_modifiers": modifiers() for skill in ("serve", "pass", "hit", "block")},
                    set_zones=sets if role == "setter" else (),
                )
            )
    return cards


def star_roster():
    """One card, Star, has 8 in every skill and the only serve above 7. All the setters set alike, and well.

    The seed is the first from 2001 on at which the tactician shows a false fix: it stops taking a weakened Star first.
    """
    sets = [(4,), (4,), (2, 4), (2, 4), (2, 3, 4, 6), (2, 3, 4, 6)]
    *others, last = (
        card.replace(serve=min(card.serve, 7), serve_zones=(1, 5), set_zones=sets if card.role == "setter" else ())
        for card in generated_roster(2046)
    )
    strengths = dict.fromkeys(("serve", "pass_", "hit", "block"), 8)
    zones = {"serve_zones": (5, 6), "hit_zones": (1, 5, 6)}
    return [*others, last.replace(name="Star", role="outside_hitter", **strengths, **zones)]
