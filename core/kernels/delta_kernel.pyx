# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""Finds the stretches of a message that repeat the one before, as LZ77 does with a dictionary."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    WORD = 8
    # A copy takes up to 7 bytes, and the next literal's header 2.
    SHORTEST_COPY = 10
    # Only every so many places of the base are indexed, so a match may be found a little late.
    STRIDE = 8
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


cdef inline char *put_number(char *out, int tag, size_t number, int size) noexcept:
    """Writes a msgpack tag, and then a big-endian number of so many bytes."""
    out[0] = <char>tag
    cdef int index
    for index in range(size):
        out[size - index] = <char>(number >> 8 * index)
    return out + 1 + size


cdef inline char *put_integer(char *out, size_t number) noexcept:
    if number < 128:
        return put_number(out, <int>number, 0, 0)
    return put_number(out, 0xCD, number, 2) if number < 65536 else put_number(out, 0xCE, number, 4)


cdef inline char *put_bytes(char *out, const char *text, size_t size) noexcept:
    out = put_number(out, 0xC4, size, 1) if size < 256 else put_number(out, 0xC6, size, 4)
    memcpy(out, text, size)
    return out + size


cdef bytes OPENING = b"\0\0\0\0\x82\xa4type\xa5delta\xa5parts\xdd\0\0\0\0"


def delta_frame(bytes body not None, bytes base not None):
    """The frame of the `Delta` that makes `body` from `base`."""
    cdef size_t first = len(base), size = first + len(body), done = first, parts = 0, index
    if size >> 30:
        raise OverflowError("too long for a delta")
    cdef int bits = 8
    while bits < MOST_SLOT_BITS and size >> bits > STRIDE:
        bits += 1
    # One block holds the hash table, the copies, both texts and the frame. A copy and the header
    # of the bytes before it take at most 16 bytes, which is less than twice what they replace.
    cdef size_t slots = <size_t>1 << bits, most = len(body) // SHORTEST_COPY + 1
    cdef size_t longest = len(OPENING) + 2 * len(body) + 5
    cdef uint32_t *places = <uint32_t *>PyMem_Malloc(
        slots * sizeof(uint32_t) + most * sizeof(Copy) + size + longest
    )
    if not places:
        raise MemoryError
    cdef Copy *copies = <Copy *>(places + slots)
    cdef char *text = <char *>(copies + most)
    cdef char *frame = text + size
    cdef char *out = frame + len(OPENING)
    memset(places, 0, slots * sizeof(uint32_t))
    memcpy(text, <const char *>base, first)
    memcpy(text + first, <const char *>body, size - first)
    memcpy(frame, <const char *>OPENING, len(OPENING))
    for index in range(find_copies(text, first, size, places, bits, copies)):
        if done < copies[index].start:
            out = put_bytes(out, text + done, copies[index].start - done)
            parts += 1
        done = copies[index].end
        out = put_integer(put_number(out, 0x92, 0, 0), copies[index].source)
        out = put_integer(out, done - copies[index].start)
        parts += 1
    if done < size:
        out = put_bytes(out, text + done, size - done)
        parts += 1
    put_number(frame + len(OPENING) - 5, 0xDD, parts, 4)
    put_number(frame, <int>((out - frame - 4) >> 24), out - frame - 4, 3)
    try:
        return frame[: out - frame]
    finally:
        PyMem_Free(places)
