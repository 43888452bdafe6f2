# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""What `Match` does for each event of each move."""

cimport cython


@cython.final
cdef class Deal:
    """The first `size` events of a list that only grows, so that a move copies none of them.

    Later deals share the list. Only a second future of the same deal needs a copy.
    """

    cdef list shared
    cdef Py_ssize_t size

    def __cinit__(self, told=()):
        self.shared = list(told)
        self.size = len(self.shared)

    def __len__(self):
        return self.size

    def __iter__(self):
        return iter(self.shared[: self.size])

    def __eq__(self, other):
        return list(self) == list(other) if isinstance(other, Deal) else NotImplemented

    def __reduce__(self):
        return Deal, (list(self),)

    def __repr__(self):
        return f"Deal({list(self)!r})"


def extended(deal, told):
    """The deal with these events, or the new one that one of them opens."""
    cdef Deal before = deal if isinstance(deal, Deal) else Deal(deal)
    cdef Deal after = Deal.__new__(Deal)
    cdef bint opened = False
    for item in told:
        if item.event.opens_deal:
            after.shared.clear()
            opened = True
        after.shared.append(item)
    if not opened:
        # No Python code runs between this test and the growth, so no other thread does.
        if len(before.shared) == before.size:
            before.shared.extend(after.shared)
            after.shared = before.shared
        else:
            after.shared = before.shared[: before.size] + after.shared
    after.size = len(after.shared)
    return after


def told_to(told, bit):
    """The events whose audience has that bit."""
    cdef list events = []
    for item in told:
        audience = item.to
        if audience == -1 or audience & bit:
            events.append(item.event)
    return events


def counted(tuple seqs not None, told):
    """Each seat's count of events, and last the spectators', after these."""
    cdef list counts = list(seqs)
    cdef Py_ssize_t seat, public = 0, seats = len(seqs) - 1
    for item in told:
        # An audience stays a Python integer, since a long game can use any number of seats.
        audience = item.to
        if audience == -1:
            public += 1
            continue
        counts[seats] += audience & 1
        for seat in range(seats):
            audience >>= 1
            counts[seat] += audience & 1
    for seat in range(seats + 1):
        counts[seat] += public
    return tuple(counts)
