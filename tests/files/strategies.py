"""Ways to damage a file."""

import copy

from hypothesis import strategies as st

_PIECES = [*(bytes([byte]) for byte in b"\0\r\n\t\"',;=[]{}.-#\\\xff09x"), b"", b"nan", b"1e999", b"9" * 30]

odd_values = st.recursive(
    st.one_of(
        st.booleans(),
        st.integers(-2, 12),
        st.sampled_from([10**9, 2**63, -(2**63), 10**400, "X", "", "shown", "ouch", "power_spike"]),
        st.floats(),
        st.text(max_size=5),
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("013ab", max_size=2), inner, max_size=3),
    max_leaves=5,
)


@st.composite
def damaged(draw, content):
    """`content` with a few short stretches replaced, or cut short."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        lost = draw(st.sampled_from([0, 1, 1, 2, 8, len(content)]))
        content = content[:at] + draw(st.sampled_from(_PIECES)) + content[at + lost :]
    return content


@st.composite
def altered(draw, data, values=odd_values):
    """A copy of JSON `data` with one value, at any depth, replaced or removed."""
    data = holder = copy.deepcopy(data)
    while True:
        key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 3))):
            break
        holder = holder[key]
    if draw(st.integers(0, 5)):
        holder[key] = draw(values)
    else:
        del holder[key]
    return data
