/* Both dice games in straightforward C: xoshiro256++, and one draw for each die. */
#include <stdint.h>

static uint64_t state[4] = {0x243f6a8885a308d3u, 0x13198a2e03707344u, 0xa4093822299f31d0u, 0x082efa98ec4e6c89u};

static inline uint64_t rotate(uint64_t word, int bits) { return (word << bits) | (word >> (64 - bits)); }

/* A face from 0 to 5. */
static inline int face(void) {
    uint64_t word = rotate(state[0] + state[3], 23) + state[0], shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 45);
    return (int)((word >> 32) * 6 >> 32);
}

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
