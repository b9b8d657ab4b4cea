/* Wrappers and faults of the calls that make, change and free windows. */
#include "layer.h"

FAULT(empty_window_refused, MANAGEMENT, "MPI_Win_allocate fails if any rank asks for 0 bytes")
FAULT(self_dynamic_window_refused, MANAGEMENT, "A dynamic window on one rank fails")
FAULT(create_aligns_base, MANAGEMENT, "MPI_Win_create rounds its base down to 8 bytes")
FAULT(shared_parts_padded, MANAGEMENT, "The parts of a shared window are never contiguous")
FAULT(unknown_hint_refused, MANAGEMENT, "MPI_Win_create fails on a hint that it does not know")
FAULT(window_table_full, MANAGEMENT, "A 17th window fails")
FAULT(free_keeps_handle, MANAGEMENT, "MPI_Win_free leaves a dynamic window's handle set")
FAULT(free_returns_early, SYNCHRONISATION, "MPI_Win_free does not wait for the other ranks")
FAULT(attach_table_full, MANAGEMENT, "A third region cannot be attached")
FAULT(detach_only_newest, MANAGEMENT, "Only the newest region can be detached")
FAULT(reattach_refused, MANAGEMENT, "A region that was detached cannot be attached again")

/* A window whose real freeing is put off until the next one is made. */
static MPI_Win unfreed = MPI_WIN_NULL;

static void free_late(void)
{
    if (unfreed != MPI_WIN_NULL)
        PMPI_Win_free(&unfreed);
}

WRAPPER int MPI_Finalize(void)
{
    free_late();
    return PMPI_Finalize();
}

typedef struct {
    int flavor;
    void *base; /* where to store the base, if MPI allocates */
    MPI_Aint size, disp_unit;
    MPI_Info info;
    MPI_Comm comm;
    bool large;
} Creation;

static int really_create(const Creation *c, MPI_Win *win)
{
    switch (c->flavor) {
    case MPI_WIN_FLAVOR_CREATE:
        return EITHER_FORM(c->large, PMPI_Win_create, c->base, c->size, c->disp_unit, c->info, c->comm, win);
    case MPI_WIN_FLAVOR_ALLOCATE:
        return EITHER_FORM(c->large, PMPI_Win_allocate, c->size, c->disp_unit, c->info, c->comm, c->base, win);
    case MPI_WIN_FLAVOR_SHARED:
        return EITHER_FORM(c->large, PMPI_Win_allocate_shared, c->size, c->disp_unit, c->info, c->comm,
                           c->base, win);
    default:
        return PMPI_Win_create_dynamic(c->info, c->comm, win);
    }
}

static Window *describe(const Creation *c)
{
    Window *w = calloc(1, sizeof *w);
    *w = (Window){.flavor = c->flavor, .size = c->size, .disp_unit = c->disp_unit,
                  .comm = MPI_COMM_NULL, .parent = c->comm, .hints = MPI_INFO_NULL};
    w->base = c->flavor == MPI_WIN_FLAVOR_CREATE ? c->base : NULL;
    PMPI_Comm_rank(c->comm, &w->rank);
    PMPI_Comm_size(c->comm, &w->ranks);
    PMPI_Comm_rank(MPI_COMM_WORLD, &w->world_rank);
    w->accessible = scratch(w, w->ranks * sizeof *w->accessible);
    w->traffic = scratch(w, w->ranks * sizeof *w->traffic);
    w->notes = scratch(w, w->ranks * sizeof *w->notes);
    w->sizes = scratch(w, w->ranks * sizeof *w->sizes);
    w->disp_units = scratch(w, w->ranks * sizeof *w->disp_units);
    PMPI_Allgather(&w->size, 1, MPI_AINT, w->sizes, 1, MPI_AINT, c->comm);
    PMPI_Allgather(&w->disp_unit, 1, MPI_AINT, w->disp_units, 1, MPI_AINT, c->comm);
    if (c->info != MPI_INFO_NULL)
        PMPI_Info_dup(c->info, &w->hints);
    /* An MPI may have few communicators, and a rank alone needs none for a barrier. */
    if (chosen->selects_sync && w->ranks > 1)
        PMPI_Comm_dup(c->comm, &w->comm);
    if (chosen->needs_board)
        open_board(w, c->comm);
    return w;
}

static void discard(Window *w)
{
    forget_window(w);
    drop_held(w);
    close_board(w);
    free_scratch(w);
    if (w->hints != MPI_INFO_NULL)
        PMPI_Info_free(&w->hints);
    if (w->comm != MPI_COMM_NULL)
        PMPI_Comm_free(&w->comm);
    free(w);
}

static bool has_unknown_hint(MPI_Info info)
{
    static const char *const known[] = {"no_locks", "accumulate_", "same_", "alloc_shared", "mpi_"};
    int keys = 0, recognised = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(info, &keys);
    for (int i = 0; i < keys; i++) {
        char key[MPI_MAX_INFO_KEY + 1];
        PMPI_Info_get_nthkey(info, i, key);
        for (size_t k = 0; k < sizeof known / sizeof *known; k++)
            recognised += strncmp(key, known[k], strlen(known[k])) == 0;
    }
    return recognised < keys;
}

static bool refuses(const Window *w)
{
    bool any_empty = false;
    for (int rank = 0; rank < w->ranks; rank++)
        any_empty |= w->sizes[rank] == 0;
    return (w->flavor == MPI_WIN_FLAVOR_ALLOCATE && any_empty && fires(&empty_window_refused)) ||
           (w->flavor == MPI_WIN_FLAVOR_DYNAMIC && w->ranks == 1 &&
            fires(&self_dynamic_window_refused)) ||
           (w->flavor == MPI_WIN_FLAVOR_CREATE && has_unknown_hint(w->hints) &&
            fires(&unknown_hint_refused)) ||
           (w->older_windows == 16 && fires(&window_table_full));
}

/* With no fault chosen, no window is remembered, so every wrapper passes its call on. */
static int create(Creation c, MPI_Win *win)
{
    if (!*chosen->name || c.comm == MPI_COMM_NULL)
        return really_create(&c, win);
    free_late();
    Window *w = describe(&c);
    w->handle = MPI_WIN_NULL;
    remember_window(w);
    if (refuses(w) || (chosen->before_creation && chosen->before_creation(w) != MPI_SUCCESS)) {
        discard(w);
        PMPI_Comm_call_errhandler(c.comm, MPI_ERR_WIN);
        return MPI_ERR_WIN;
    }
    uintptr_t excess = (uintptr_t)c.base % 8;
    if (c.flavor == MPI_WIN_FLAVOR_CREATE && excess && fires(&create_aligns_base))
        c.base = (char *)c.base - excess;
    if (c.flavor == MPI_WIN_FLAVOR_CREATE && chosen->choose_base)
        c.base = chosen->choose_base(w);
    if (chosen->choose_hints)
        c.info = chosen->choose_hints(w);
    bool pads = c.flavor == MPI_WIN_FLAVOR_SHARED && fires(&shared_parts_padded);
    if (pads) {
        PMPI_Info_create(&c.info);
        PMPI_Info_set(c.info, "alloc_shared_noncontig", "true");
    }
    int code = really_create(&c, win);
    if (pads)
        PMPI_Info_free(&c.info);
    if (code != MPI_SUCCESS && chosen->after_failed_creation)
        chosen->after_failed_creation(w);
    if (code != MPI_SUCCESS)
        return discard(w), code;
    w->handle = *win;
    if (chosen->after_creation)
        chosen->after_creation(w, allocates(w) ? c.base : NULL);
    return code;
}

#define ALLOCATING_CALL(name, flavor, Unit, large)                                                 \
    WRAPPER int name(MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base,           \
                     MPI_Win *win)                                                                 \
    {                                                                                              \
        return create((Creation){flavor, base, size, unit, info, comm, large}, win);               \
    }
#define CREATING_CALLS(suffix, Unit, large)                                                        \
    WRAPPER int MPI_Win_create##suffix(void *base, MPI_Aint size, Unit unit, MPI_Info info,        \
                                       MPI_Comm comm, MPI_Win *win)                                \
    {                                                                                              \
        return create((Creation){MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm, large}, win);\
    }                                                                                              \
    ALLOCATING_CALL(MPI_Win_allocate##suffix, MPI_WIN_FLAVOR_ALLOCATE, Unit, large)                \
    ALLOCATING_CALL(MPI_Win_allocate_shared##suffix, MPI_WIN_FLAVOR_SHARED, Unit, large)

CREATING_CALLS(, int, false)
#if MPI_VERSION >= 4
CREATING_CALLS(_c, MPI_Aint, true)
#endif

WRAPPER int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return create((Creation){MPI_WIN_FLAVOR_DYNAMIC, NULL, 0, 1, info, comm, false}, win);
}

WRAPPER int MPI_Win_free(MPI_Win *win)
{
    MPI_Win handle = *win;
    Window *w = find_window(handle);
    if (!w)
        return PMPI_Win_free(win);
    if (chosen->refuses_free && chosen->refuses_free(w))
        return mark_triggered(), raise_error(handle, MPI_ERR_RMA_SYNC);
    if (chosen->before_free)
        chosen->before_free(w);
    if (w->owes_wait)
        PMPI_Win_wait(handle);
    int code = MPI_SUCCESS;
    free_late();
    if (w->flavor == MPI_WIN_FLAVOR_CREATE && w->ranks > 1 && !w->has_attributes &&
        fires(&free_returns_early)) {
        unfreed = handle;
        *win = MPI_WIN_NULL;
    } else {
        code = PMPI_Win_free(win);
    }
    if (w->flavor == MPI_WIN_FLAVOR_DYNAMIC && fires(&free_keeps_handle))
        *win = handle;
    discard(w);
    return code;
}

WRAPPER int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    Window *w = find_window(win);
    if (!w)
        return PMPI_Win_attach(win, base, size);
    if ((w->attached == 2 && fires(&attach_table_full)) ||
        (base == w->last_detached && fires(&reattach_refused)))
        return raise_error(win, MPI_ERR_RMA_ATTACH);
    if (chosen->refuses_attach && chosen->refuses_attach(w))
        return mark_triggered(), raise_error(win, MPI_ERR_RMA_ATTACH);
    if (chosen->before_attach)
        chosen->before_attach(w, (MPI_Aint)base, size);
    w->attached++;
    w->last_attached = base;
    return PMPI_Win_attach(win, base, size);
}

WRAPPER int MPI_Win_detach(MPI_Win win, const void *base)
{
    Window *w = find_window(win);
    if (!w)
        return PMPI_Win_detach(win, base);
    if (w->last_attached && base != w->last_attached && fires(&detach_only_newest))
        return raise_error(win, MPI_ERR_RMA_ATTACH);
    if (chosen->before_detach && chosen->before_detach(w, (MPI_Aint)base) != MPI_SUCCESS)
        return raise_error(win, MPI_ERR_RMA_ATTACH);
    w->attached--;
    w->last_attached = NULL;
    w->last_detached = base;
    return PMPI_Win_detach(win, base);
}
