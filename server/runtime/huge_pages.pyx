# cython: language_level=3
"""With thousands of tables, a move spends much of its time on finding pages of memory."""

cdef extern from "huge_pages.h":
    void ask_for_huge_pages()


def use_huge_pages():
    """For the objects that are made from now on. It does nothing but on Linux."""
    ask_for_huge_pages()
