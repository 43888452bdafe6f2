/* Has Python take the arenas of its small objects from huge pages, where the system offers them. */
#include <Python.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#ifdef MADV_HUGEPAGE

enum { HUGE_PAGE = 2 << 20, ARENA = HUGE_PAGE / 2 };

static PyObjectArenaAllocator usual;
static char *spare; /* The second half of the latest page. The GIL guards it. */

/* Python frees an arena with munmap, which takes half of a huge page as readily as any memory. */
static void *take_arena(void *context, size_t size) {
    if (size != ARENA) return usual.alloc(context, size);
    char *page = spare;
    spare = NULL;
    if (page) return page;

    char *wide = usual.alloc(context, 2 * HUGE_PAGE);
    if (!wide) return usual.alloc(context, size);
    size_t before = -(uintptr_t)wide % HUGE_PAGE;
    page = wide + before;
    if (before) munmap(wide, before);
    munmap(page + HUGE_PAGE, HUGE_PAGE - before);
    madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
    spare = page + ARENA;
    return page;
}

static void ask_for_huge_pages(void) {
    if (usual.alloc) return;
    PyObject_GetArenaAllocator(&usual);
    PyObjectArenaAllocator ours = {usual.ctx, take_arena, usual.free};
    PyObject_SetArenaAllocator(&ours);
}

#else
static void ask_for_huge_pages(void) {}
#endif
