"""The constants of the random streams, which the readable engines and the kernels share."""

#: A word serves dice with at most this many joint outcomes, which bounds each outcome's relative bias by 2**-32.
WORD_CAPACITY = 1 << 32
#: SplitMix64's increment and its two multipliers.
GAMMA, MIX_1, MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
