"""Euclid's algorithm on polynomials over GF(2), in Lehmer's form.

The top 128 bits of two remainders decide about 64 steps, which one pass of carry-less products then
applies to the whole of both. They stop before the bits that were left out could change a step.
"""

import numpy as np

from pqrig_vectors.intrinsics import (
    WIDE_BYTES,
    WIDE_WORDS,
    clmul,
    kernel,
    leading_zeros,
    load,
    slide,
    splat,
    store,
)
from pqrig_vectors.ring.kernels import Words, add_shifted

Word = np.uint64
# Each row starts with this many zero words, so that its top 128 bits can always be read.
_LEAD = WIDE_WORDS


def inverse_modulo(poly: Words, p: int) -> Words | None:
    """Return the inverse modulo x^p + 1, in as many words as `poly` has, if there is one."""
    words = len(poly)
    # Two remainders, then what `poly` must be multiplied by to give each.
    rows = np.zeros((4, _LEAD + words + 2 * WIDE_WORDS), np.uint64)
    rows[0, _LEAD] = rows[3, _LEAD] = 1
    rows[0, _LEAD + p // 64] |= Word(1 << p % 64)
    rows[1, _LEAD : _LEAD + words] = poly
    last = _reduce(rows)
    is_one = rows[last, _LEAD] == 1 and np.count_nonzero(rows[last]) == 1
    return rows[2 + last, _LEAD : _LEAD + words] if is_one else None


@kernel
def _reduce(rows: Words) -> int:
    """Go on until one remainder is zero. Return the row of the other, the common divisor."""
    p = _length(rows[0], 64 * (rows.shape[1] - _LEAD - 1)) - 1
    high, low, high_bits, low_bits = 0, 1, p + 1, p
    while True:
        high_bits, low_bits = _length(rows[high], high_bits), _length(rows[low], low_bits)
        if high_bits < low_bits:
            high, low, high_bits, low_bits = low, high, low_bits, high_bits
        if not low_bits:
            return high
        if high_bits - low_bits > 63:
            # The quotient does not fit a word, so take one step in full.
            for row, bits in (low, low_bits), (2 + low, p + 2 - high_bits):
                used = rows[row, _LEAD : _LEAD + WIDE_WORDS * ((bits + 511) >> 9)]
                add_shifted(rows[row ^ 1, _LEAD:], used, high_bits - low_bits)
            continue
        steps = _steps(_top(rows[high], high_bits), _top(rows[low], low_bits), high_bits, low_bits)
        _apply(steps, rows[high], rows[low], high_bits)
        _apply(steps, rows[2 + high], rows[2 + low], min(p + 1, p + 66 - low_bits))
        low_bits = high_bits


@kernel
def _length(row: Words, at_most: int) -> int:
    """The degree plus one."""
    for word in range(at_most >> 6, -1, -1):
        if row[_LEAD + word]:
            return int(64 * word + 64 - leading_zeros(row[_LEAD + word]))
    return 0


@kernel
def _up(high: Word, low: Word, shift: int) -> Word:
    """The top word of `high:low` moved up by fewer than 64 bits."""
    return high << Word(shift) | low >> Word(1) >> Word(63 - shift)


@kernel
def _top(row: Words, bits: int) -> tuple[Word, Word]:
    word, shift = _LEAD + (bits - 1 >> 6), -bits & 63
    return _up(row[word], row[word - 1], shift), _up(row[word - 1], row[word - 2], shift)


@kernel
def _steps(
    f_top: tuple[Word, Word], g_top: tuple[Word, Word], f_bits: int, g_bits: int
) -> tuple[Word, Word, Word, Word]:
    """Return a, b, c and d such that a·f + b·g and c·f + d·g are later remainders."""
    (f1, f0), (g1, g0) = f_top, g_top
    a, b, c, d = Word(1), Word(0), Word(0), Word(1)
    gap = f_bits - g_bits
    while gap <= leading_zeros(c | d):
        a, b, f1, f0 = a ^ c << Word(gap), b ^ d << Word(gap), f1 ^ g1, f0 ^ g0
        if not f1:
            break
        lost = leading_zeros(f1)
        f1, f0, gap = _up(f1, f0, lost), f0 << Word(lost), gap - lost
        # Swap by masks: a branch here would be mispredicted half the time.
        swap = Word(gap >> 63)
        ac, bd, fg1, fg0 = (a ^ c) & swap, (b ^ d) & swap, (f1 ^ g1) & swap, (f0 ^ g0) & swap
        a, b, c, d, gap = a ^ ac, b ^ bd, c ^ ac, d ^ bd, abs(gap)
        f1, f0, g1, g0 = f1 ^ fg1, f0 ^ fg0, g1 ^ fg1, g0 ^ fg0
    return a, b, c, d


@kernel
def _apply(steps: tuple[Word, Word, Word, Word], f: Words, g: Words, bits: int) -> None:
    """`bits` is enough for both polynomials, before and after."""
    a, b, c, d = steps
    f_carry = g_carry = splat(0)
    for at in range(8 * _LEAD, 8 * _LEAD + (bits + 7 >> 3), WIDE_BYTES):
        old_f, old_g = load(f, at), load(g, at)
        af, bg, cf, dg = clmul(old_f, a), clmul(old_g, b), clmul(old_f, c), clmul(old_g, d)
        f_high, g_high = af[1] ^ bg[1], cf[1] ^ dg[1]
        store(f, at, af[0] ^ bg[0] ^ slide(f_carry, f_high))
        store(g, at, cf[0] ^ dg[0] ^ slide(g_carry, g_high))
        f_carry, g_carry = f_high, g_high
