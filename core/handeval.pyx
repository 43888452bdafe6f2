# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""Ranks poker hands of 5 to 7 cards, and Omaha's, from 1 (7-5-4-3-2) to 7462 (a royal flush).

A card is 4 × rank + suit, with ranks 2…A as 0…12 and suits c d h s as 0…3.
"""

cimport cython
from cpython cimport array
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_CheckExact, PyBytes_GET_SIZE
from cpython.long cimport PyLong_AsLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_New
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport getenv
from libc.string cimport memcpy

from handtables cimport (
    HAND_CLASSES, HandTables, OmahaTables, build_omaha_tables, checked_omaha, checked_rank
)


cdef extern from "Python.h":
    bint PyIndex_Check(object value)
    # Cython's own declaration cannot take the NULL that asks for clipping.
    Py_ssize_t PyNumber_AsSsize_t(object value, PyObject *overflow) except? -1


cdef extern from "handbuild.h":
    bint build_hand_tables(HandTables *tables)


cdef extern from "handvector.h" nogil:
    bint has_hand_vectors()
    Py_ssize_t rank_batches(const HandTables *, const uint8_t *, Py_ssize_t, uint16_t *)
    enum: OMAHA_BLOCK
    bint rank_omaha_block(const HandTables *, const OmahaTables *, const uint8_t *, uint16_t *)


__all__ = [
    "describe",
    "evaluate",
    "evaluate_many",
    "evaluate_omaha",
    "evaluate_omaha_many",
    "parse_cards",
]

cdef HandTables tables
if not build_hand_tables(&tables):
    raise MemoryError
_TABLES = PyCapsule_New(&tables, "HandTables", NULL)
_TABLE_BYTES = sizeof(HandTables)
cdef OmahaTables omaha
build_omaha_tables(&tables, &omaha)
_OMAHA_TABLES = PyCapsule_New(&omaha, "OmahaTables", NULL)
_OMAHA_TABLE_BYTES = sizeof(OmahaTables)
cdef const char *portable = getenv("CARDD_PORTABLE")
cdef bint vectors = has_hand_vectors() and (portable == NULL or <bytes>portable != b"1")
_VECTORS = vectors

cdef str RANKS = "23456789TJQKA"
cdef str SUITS = "cdhs"
cdef dict CARDS = {
    rank + suit: 4 * number + index
    for number, letter in enumerate(RANKS)
    for rank in (letter, letter.lower(), "10" if letter == "T" else letter)
    for index, spellings in enumerate(("cC♣♧", "dD♦♢", "hH♥♡", "sS♠♤"))
    for suit in spellings
}
cdef tuple RANK_NAMES = tuple(
    "two three four five six seven eight nine ten jack queen king ace".split()
)
cdef tuple RANK_PLURALS = tuple(["sixes" if name == "six" else name + "s" for name in RANK_NAMES])
cdef tuple HAND_NAMES = (
    "High card, {top}",
    "One pair, {first}",
    "Two pair, {first} and {second}",
    "Three of a kind, {first}",
    "Straight, {top} high",
    "Flush, {top} high",
    "Full house, {first} full of {second}",
    "Four of a kind, {first}",
    "Straight flush, {top} high",
)
# Allocating the answer would cost more than finding it.
cdef tuple INTS = tuple(range(HAND_CLASSES + 1))
cdef array.array NO_RANKS = array.array("H")


def parse_cards(str text not None):
    """The cards in a text such as "AhKh", "ah, 10d" or "A♥ K♥", one byte each."""
    cdef bytearray cards = bytearray()
    cdef Py_ssize_t start, end
    # A suit pasted as an emoji has a variation selector behind it.
    for word in text.replace("\ufe0f", "").replace("\ufe0e", "").replace(",", " ").split():
        start = 0
        while start < len(word):
            end = start + (3 if word.startswith("10", start) else 2)
            card = CARDS.get(word[start:end])
            if card is None:
                raise ValueError(
                    f"{word[start:end]!r} is not a card: write a rank (2-9, T, J, Q, K, A) "
                    "and a suit (c, d, h, s)"
                )
            if card in cards:
                raise ValueError(repeated(card))
            cards.append(card)
            start = end
    return bytes(cards)


# Without keywords this is a METH_O function, which the interpreter calls most cheaply.
@cython.always_allow_keywords(False)
def evaluate(cards):
    """The rank of the best five of 5 to 7 cards: 1 to 7462, higher wins. Bytes are fastest."""
    cdef int rank = 0
    if PyBytes_CheckExact(cards):
        rank = rank_of(<const uint8_t *>PyBytes_AS_STRING(cards), PyBytes_GET_SIZE(cards))
    if rank == 0:
        rank = rank_of_sequence(cards)
    return <object>PyTuple_GET_ITEM(INTS, rank)


def evaluate_many(rows):
    """The rank of each row of an n×7 uint8 buffer, or of 7n bytes, as an array of type "H"."""
    return rank_buffer(rows, 7)


def evaluate_omaha(hole, board, /):
    """The rank of exactly two of 4 hole cards with exactly three of a board of 3 to 5."""
    cdef int rank = 0
    if PyBytes_CheckExact(hole) and PyBytes_CheckExact(board) and PyBytes_GET_SIZE(hole) == 4:
        rank = omaha_rank_of(
            <const uint8_t *>PyBytes_AS_STRING(hole),
            <const uint8_t *>PyBytes_AS_STRING(board),
            PyBytes_GET_SIZE(board),
        )
    if rank == 0:
        rank = omaha_rank_of_sequences(hole, board)
    return <object>PyTuple_GET_ITEM(INTS, rank)


def evaluate_omaha_many(rows):
    """As `evaluate_many`, for rows of 9: four hole cards, and then the board."""
    return rank_buffer(rows, 9)


def describe(rank):
    """The name of a rank, such as "Two pair, queens and tens"."""
    cdef Py_ssize_t number = as_number(rank)
    if not 1 <= number <= HAND_CLASSES:
        raise ValueError(f"{rank!r} is not a hand rank: ranks are 1 to {<int>HAND_CLASSES}")
    if number == HAND_CLASSES:
        return "Royal flush"
    cdef uint32_t pattern = tables.pattern[number]
    return HAND_NAMES[pattern >> 20].format(
        top=RANK_NAMES[pattern >> 16 & 15],
        first=RANK_PLURALS[pattern >> 16 & 15],
        second=RANK_PLURALS[pattern >> 12 & 15],
    )


cdef inline int rank_of(const uint8_t *cards, Py_ssize_t count) noexcept nogil:
    """0 for a bad hand. Each count is a constant, so that its loop is unrolled."""
    if count == 7:
        return checked_rank(&tables, cards, 7, 1)
    if count == 6:
        return checked_rank(&tables, cards, 6, 1)
    if count == 5:
        return checked_rank(&tables, cards, 5, 1)
    return 0


cdef inline int omaha_rank_of(
    const uint8_t *hole, const uint8_t *board, Py_ssize_t count
) noexcept nogil:
    if count == 5:
        return checked_omaha(&tables, &omaha, hole, board, 5)
    return checked_omaha(&tables, &omaha, hole, board, count) if 3 <= count <= 4 else 0


cdef int rank_of_sequence(cards) except 0:
    cdef uint8_t[7] packed
    cdef tuple items = pack(cards, "a hand", 5, 7, packed)
    cdef int rank = rank_of(packed, len(items))
    if rank == 0:
        raise ValueError(fault_in(items))
    return rank


cdef int omaha_rank_of_sequences(hole, board) except 0:
    cdef uint8_t[4] held
    cdef uint8_t[5] shared
    cdef tuple hole_items = pack(hole, "an Omaha hand", 4, 4, held)
    cdef tuple board_items = pack(board, "a board", 3, 5, shared)
    cdef int rank = omaha_rank_of(held, shared, len(board_items)) if len(hole_items) == 4 else 0
    if rank == 0:
        raise ValueError(fault_in(hole_items + board_items))
    return rank


cdef tuple pack(cards, str what, int least, int most, uint8_t *packed):
    """Writes the cards as bytes, with 52 for what is no card, and returns what was read."""
    cdef Py_ssize_t i, number
    if isinstance(cards, str):
        raise TypeError("cards are numbers, not text: read the text with parse_cards")
    if not least <= len(cards) <= most:
        sizes = f"{least} to {most}" if least < most else most
        raise ValueError(f"{what} has {sizes} cards, not {len(cards)}")
    if isinstance(cards, memoryview) and cards.ndim != 1:
        raise ValueError(f"{what} has one dimension, not {cards.ndim}")
    # A copy, since an item's `__index__` could change a list.
    cdef tuple items = tuple(cards)
    for i in range(min(len(items), most)):
        number = as_number(items[i])
        packed[i] = number if 0 <= number < 52 else 52
    return items


ctypedef struct Rows:
    const uint8_t *first
    Py_ssize_t count
    Py_ssize_t row_step
    Py_ssize_t card_step


cdef array.array rank_buffer(rows, int width):
    cdef Py_buffer view
    PyObject_GetBuffer(rows, &view, PyBUF_RECORDS_RO)
    try:
        return rank_rows(rows_of(&view, width), width)
    finally:
        PyBuffer_Release(&view)


cdef Rows rows_of(const Py_buffer *view, int width) except *:
    cdef Rows rows
    cdef str kind = view.format.decode("latin-1") if view.format else "B"
    if kind.lstrip("@=<>!") not in ("B", "c"):
        raise ValueError(f"rows must be uint8, not of format {kind!r}")
    rows.first = <const uint8_t *>view.buf
    # ctypes leaves out the strides of its contiguous arrays.
    rows.card_step = view.strides[view.ndim - 1] if view.strides and view.ndim else 1
    if view.ndim == 2 and view.shape[1] == width:
        rows.count = view.shape[0]
        rows.row_step = view.strides[0] if view.strides else width
    elif view.ndim == 1 and view.len % width == 0:
        rows.count = view.len // width
        rows.row_step = width * rows.card_step
    else:
        shape = tuple([view.shape[i] for i in range(view.ndim)])
        raise ValueError(f"rows must be n×{width} or {width}n bytes, not of shape {shape}")
    return rows


cdef array.array rank_rows(Rows rows, int width):
    cdef array.array ranks = array.clone(NO_RANKS, rows.count, False)
    cdef uint16_t *out = ranks.data.as_ushorts
    cdef const uint8_t *row = rows.first
    cdef Py_ssize_t done = 0
    with nogil:
        if vectors and width == 9:
            done = rank_omaha_blocks(rows, out)
        elif vectors and rows.row_step == 7 and rows.card_step == 1:
            done = rank_batches(&tables, rows.first, rows.count, out)
        while done < rows.count:
            row = rows.first + done * rows.row_step
            if width == 7:
                out[done] = checked_rank(&tables, row, 7, rows.card_step)
            else:
                out[done] = omaha_rank_of_row(row, rows.card_step)
            if out[done] == 0:
                break
            done += 1
    if done < rows.count:
        cards = tuple([row[i * rows.card_step] for i in range(width)])
        raise ValueError(f"row {done}: {fault_in(cards)}")
    return ranks


cdef Py_ssize_t rank_omaha_blocks(Rows rows, uint16_t *out) noexcept nogil:
    """Ranks whole blocks up to the first with a bad row. Each is copied, which also packs it."""
    cdef uint8_t[9 * OMAHA_BLOCK] block
    cdef const uint8_t *row
    cdef Py_ssize_t done = 0, at, card
    while done + OMAHA_BLOCK <= rows.count:
        for at in range(OMAHA_BLOCK):
            row = rows.first + (done + at) * rows.row_step
            if rows.card_step == 1:
                memcpy(&block[9 * at], row, 9)
            else:
                for card in range(9):
                    block[9 * at + card] = row[card * rows.card_step]
        if not rank_omaha_block(&tables, &omaha, &block[0], out + done):
            break
        done += OMAHA_BLOCK
    return done


cdef inline int omaha_rank_of_row(const uint8_t *row, Py_ssize_t step) noexcept nogil:
    # A copy, so that another thread cannot change a card once it is checked.
    cdef uint8_t[9] cards
    cdef int i
    for i in range(9):
        cards[i] = row[i * step]
    return checked_omaha(&tables, &omaha, cards, cards + 4, 5)


cdef inline Py_ssize_t as_number(value) except? -1:
    """The integer. Anything else, or one too large, gives a number that is no card or rank."""
    cdef int overflow
    if PyLong_CheckExact(value):
        return PyLong_AsLongAndOverflow(value, &overflow)
    return PyNumber_AsSsize_t(value, NULL) if PyIndex_Check(value) else -1


cdef str fault_in(tuple cards):
    cdef set seen = set()
    for card in cards:
        number = as_number(card)
        if not 0 <= number < 52:
            return f"{card!r} is not a card: cards are 0 to 51"
        if number in seen:
            return repeated(number)
        seen.add(number)
    return "the cards changed while they were read"


cdef str repeated(int card):
    return f"{RANKS[card // 4]}{SUITS[card % 4]} is repeated"
