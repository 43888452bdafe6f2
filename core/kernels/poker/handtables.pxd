# The look-up for any kernel. The filled tables are in capsules of `cardd.core.handeval`.

from libc.stdint cimport intptr_t, uint8_t, uint32_t, uint64_t


cdef extern from "handtables.h" nogil:
    enum: HAND_CLASSES

    ctypedef struct Hand:
        uint64_t key
        uint64_t mask

    ctypedef struct HandTables:
        uint32_t pattern[HAND_CLASSES + 1]

    Hand hand_empty()
    Hand hand_add(const HandTables *tables, Hand hand, uint8_t card)
    int hand_rank(const HandTables *tables, Hand hand, int count)
    int checked_rank(const HandTables *tables, const uint8_t *cards, int count, intptr_t step)


cdef extern from "omaha.h" nogil:
    ctypedef struct OmahaTables:
        pass

    void build_omaha_tables(const HandTables *tables, OmahaTables *omaha)
    int checked_omaha(
        const HandTables *tables, const OmahaTables *omaha, const uint8_t *hole,
        const uint8_t *board, int count,
    )
