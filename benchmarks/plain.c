/* Both dice games in straightforward C: xoshiro256++, and one draw for each die. */
#include <stdint.h>

static uint64_t state[4] = {0x243f6a8885a308d3u, 0x13198a2e03707344u, 0xa4093822299f31d0u, 0x082efa98ec4e6c89u};

static inline uint64_t rotate(uint64_t word, int bits) { return (word << bits) | (word >> (64 - bits)); }

static inline uint64_t next(void) {
    uint64_t word = rotate(state[0] + state[3], 23) + state[0], shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 45);
    return word;
}

/* A face from 0 to 5. */
static inline int face(void) { return (int)((next() >> 32) * 6 >> 32); }

static inline int d6(void) { return face() + 1; }

int64_t trolley(int64_t matches, const uint8_t *rerolls, const uint8_t *points) {
    int64_t first_seat_wins = 0;
    while (matches--) {
        int scores[2] = {0, 0}, seat = 0;
        do {
            int dice[6], roll = 0, final = 0;
            for (int die = 0; die < 6; die++) {
                dice[die] = face();
                roll = 6 * roll + dice[die];
            }
            for (int die = 0; die < 6; die++) final = 6 * final + ((rerolls[roll] >> die) & 1 ? face() : dice[die]);
            scores[seat] += points[final];
            if (!points[final]) seat = 1 - seat;
        } while (scores[seat] < 25);
        first_seat_wins += seat == 0;
    }
    return first_seat_wins;
}

int64_t championship(int64_t matches) {
    int64_t first_seat_wins = 0;
    while (matches--) {
        int scores[2] = {0, 0}, server = 0;
        do {
            int receiver = 1 - server, ball = d6();
            for (;;) {
                int value = d6() + d6() + d6() - ball;
                if (value > 0) value -= d6();
                if (value > 0) value -= d6();
                if (value <= 0) break;
                value -= d6();
                if (value > 0) receiver = 1 - receiver;
                ball = value > 0 ? value : -value;
            }
            server = 1 - receiver;
        } while (++scores[server] < 5);
        first_seat_wins += server == 0;
    }
    return first_seat_wins;
}

/* The published Championship, with the pick and the cards. A hand has a bit for each card. */
enum { SERVE, RECEPTION, PASS, ATTACK, BLOCK };
enum { SETTER_DUMP, POWER_SPIKE };

/* What a side plays: the bit of the card that it spends, or 0 to hold, and whose effect that has. */
typedef struct { uint8_t card, effect; } Play;
/* By score, the other score, hand, the other hand, roll and value. */
typedef Play Policy[5][5][64][64][5][44];
typedef struct { int scores[2], hands[2]; const Policy *policy; } Set;

static const int BLACK_DIE[6] = {0, 1, 2, 3, 4, 9};

/* What the seat adds in its own favour. `effect` is left alone unless it plays a card. */
static inline int boost(Set *set, int seat, int roll, int value, int *effect) {
    Play play = (*set->policy)[set->scores[seat]][set->scores[!seat]][set->hands[seat]][set->hands[!seat]][roll][value];
    if (!play.card) return 0;
    set->hands[seat] &= ~play.card;
    *effect = play.effect;
    return BLACK_DIE[face()];
}

/* Returns the winner. */
static inline int rally(Set *set, int server) {
    int effect, receiver = !server, ball = d6() + boost(set, server, SERVE, 0, &effect);
    for (;;) {
        effect = -1;
        int value = d6() + d6() + d6() - ball + boost(set, receiver, RECEPTION, ball, &effect);
        if (value > 0) value += boost(set, receiver, PASS, value, &effect) - d6();
        if (value > 0 && effect != SETTER_DUMP) value += boost(set, receiver, ATTACK, value, &effect) - d6();
        if (value <= 0) return !receiver;
        if (effect != SETTER_DUMP && effect != POWER_SPIKE) value -= boost(set, !receiver, BLOCK, value, &effect) + d6();
        if (value > 0) receiver = !receiver;
        ball = value > 0 ? value : -value;
    }
}

/* `picks` has each seat's running total of the chances of the 64 hands. */
int64_t championship_with_cards(int64_t matches, const Policy *policy, const double picks[2][64]) {
    int64_t first_seat_wins = 0;
    while (matches--) {
        Set set = {{0, 0}, {0, 0}, policy};
        for (int seat = 0; seat < 2; seat++) {
            double coin = (next() >> 11) * 0x1p-53;
            while (picks[seat][set.hands[seat]] <= coin) set.hands[seat]++;
        }
        int server = 0;
        do server = rally(&set, server);
        while (++set.scores[server] < 5);
        first_seat_wins += server == 0;
    }
    return first_seat_wins;
}
