# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""Finds the stretches of a message that repeat the one before, as LZ77 does with a dictionary."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    WORD = 8
    # A copy takes up to 7 bytes, and the next literal's header 2.
    SHORTEST_COPY = 10
    # Only every so many places of the base are indexed, so a match may be found a little late.
    STRIDE = 4
    # How far a match is followed back over earlier copies, which it then replaces.
    MOST_RETRACED = 512
    MOST_SLOT_BITS = 16

cdef struct Copy:
    uint32_t source, start, end


cdef inline uint64_t word_at(const char *text) noexcept:
    cdef uint64_t word
    memcpy(&word, text, WORD)
    return word


cdef inline size_t slot_of(const char *text, int bits) noexcept:
    return (word_at(text) * 0x9E3779B97F4A7C15ULL) >> (64 - bits)


cdef inline size_t common(const char *one, const char *other, size_t most) noexcept:
    cdef size_t length = 0
    while length + WORD <= most and word_at(one + length) == word_at(other + length):
        length += WORD
    while length < most and one[length] == other[length]:
        length += 1
    return length


cdef size_t find_copies(
    const char *text, size_t first, size_t size, uint32_t *places, int bits, Copy *copies
) noexcept:
    """Fills `copies` for `text[first:]`, and gives their number. None overlaps its source."""
    cdef size_t at = 0, count = 0, distance = first, slot, other, length, start, floor
    while at + WORD <= first:
        places[slot_of(text + at, bits)] = <uint32_t>at
        at += STRIDE
    at = first
    while at + WORD <= size:
        # After a changed value the old text mostly goes on at the same distance.
        length = common(text + at - distance, text + at, min(distance, size - at))
        slot = slot_of(text + at, bits)
        other, places[slot] = at - places[slot], <uint32_t>at
        if length < SHORTEST_COPY:
            length = common(text + at - other, text + at, min(other, size - at))
            if length < SHORTEST_COPY:
                at += 1
                continue
            distance = other
        start, at = at, at + length
        floor = max(first, distance, at - distance, start - min(start, <size_t>MOST_RETRACED))
        while start > floor and text[start - 1] == text[start - 1 - distance]:
            start -= 1
        while count and copies[count - 1].start + SHORTEST_COPY > start:
            count -= 1
        if count and copies[count - 1].end > start:
            copies[count - 1].end = <uint32_t>start
        copies[count] = Copy(<uint32_t>(start - distance), <uint32_t>start, <uint32_t>at)
        count += 1
    return count


def parts_of(bytes body not None, bytes base not None):
    """The `parts` of the delta that makes `body` from `base`."""
    cdef size_t first = len(base), size = first + len(body), done = first, index
    if size >> 31:
        raise OverflowError("too long for a delta")
    cdef int bits = 8
    while bits < MOST_SLOT_BITS and size >> bits > STRIDE:
        bits += 1
    cdef bytes joined = base + body
    cdef const char *text = joined
    cdef list parts = []
    cdef Copy copy
    cdef uint32_t *places = <uint32_t *>PyMem_Calloc(<size_t>1 << bits, sizeof(uint32_t))
    cdef Copy *copies = <Copy *>PyMem_Malloc((len(body) // SHORTEST_COPY + 1) * sizeof(Copy))
    try:
        if not places or not copies:
            raise MemoryError
        for index in range(find_copies(text, first, size, places, bits, copies)):
            copy = copies[index]
            if done < copy.start:
                parts.append(text[done : copy.start])
            parts.append((copy.source, copy.end - copy.start))
            done = copy.end
    finally:
        PyMem_Free(places)
        PyMem_Free(copies)
    if done < size:
        parts.append(text[done:size])
    return parts
