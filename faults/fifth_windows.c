/* The fifth draw of real fixes: making and freeing windows, hints and attached memory. */
#include "layer.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Creation. */

static int fail_if(bool fails) { return fails ? (mark_triggered(), MPI_ERR_WIN) : MPI_SUCCESS; }

/* One host had to hold a single rank and another several, which takes three. */
static int exchange_unequal_records(const Window *w)
{
    return fail_if(w->flavor == MPI_WIN_FLAVOR_ALLOCATE && w->ranks >= 3);
}

HOOKED_FAULT(allocate_exchanges_unequal_records, MANAGEMENT,
             "MPI_Win_allocate fails on three or more ranks (MPICH 8c5cb1e672)",
             .before_creation = exchange_unequal_records)

static int map_empty_segment(const Window *w)
{
    bool empty = true;
    for (int rank = 0; rank < w->ranks; rank++)
        empty &= w->sizes[rank] == 0;
    return fail_if(is_shared(w) && empty);
}

HOOKED_FAULT(empty_shared_window_refused, MANAGEMENT,
             "MPI_Win_allocate_shared fails if every rank asks for 0 bytes (MPICH 1182a62aaa)",
             .before_creation = map_empty_segment)

static int unlink_too_soon(const Window *w) { return fail_if(allocates(w) && w->ranks > 1); }

HOOKED_FAULT(segment_unlinked_before_attach, MANAGEMENT,
             "Where MPI allocates for more than one rank, making the window fails (Open MPI 4c230683e7)",
             .before_creation = unlink_too_soon)

/* A rank kept its peers' access keys only if it had memory of its own. */
OPERATION_FAULT(empty_origin_lacks_keys, MANAGEMENT,
                "An operation on a peer crashes if the origin's own part is empty (Open MPI ae6f81983f)",
                sends_message(o) && !on(o, MPI_WIN_FLAVOR_DYNAMIC) && o->window->size == 0, crash)

/* Hints. */

static MPI_Info ignore_value(const Window *w)
{
    if (is_shared(w) && has_hint(w, "alloc_shared_noncontig", "false"))
        mark_triggered(), PMPI_Info_set(w->hints, "alloc_shared_noncontig", "true");
    return w->hints;
}

HOOKED_FAULT(noncontig_false_means_true, MANAGEMENT,
             "A shared window that is given alloc_shared_noncontig=false is not contiguous (MPICH 61d01c53d9)",
             .choose_hints = ignore_value)

/* Freeing. */

static void keep_allocation(const Window *w)
{
    if (w->flavor == MPI_WIN_FLAVOR_ALLOCATE && w->size > 0)
        leak(w->size);
}

HOOKED_FAULT(allocated_window_leaks_memory, MANAGEMENT,
             "Freeing an allocated window leaks its memory (MPICH 4dbe135a9d)",
             .before_free = keep_allocation)

/* All windows drew on one pool of workers, which was set up once and torn down by any free. */
static _Atomic bool pool_gone;

static int need_pool(const Window *w) { return pool_gone && !is_shared(w) ? crash(NULL) : MPI_SUCCESS; }
static int operate_from_pool(Operation *o) { return need_pool(o->window), issue(o); }

static void tear_down_pool(const Window *w)
{
    need_pool(w);
    if (!is_shared(w))
        pool_gone = true;
}

HOOKED_FAULT(first_free_ends_worker_pool, MANAGEMENT,
             "Once a window has been freed, making, using or freeing another crashes (Open MPI 0857742624)",
             .before_creation = need_pool, .each_operation = operate_from_pool,
             .before_free = tear_down_pool)

static int handle_cancelled_receive(MPI_Comm comm, int key, void *value, void *state)
{
    return (void)comm, (void)key, (void)value, (void)state, crash(NULL);
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static void leave_receive_posted(const Window *w)
{
    static _Atomic bool posted;
    if (is_shared(w) || atomic_exchange(&posted, true))
        return;
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, handle_cancelled_receive, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

HOOKED_FAULT(finalize_cancels_window_receive, MANAGEMENT,
             "MPI_Finalize crashes in a process that has had a window (Open MPI ecfb122c97)",
             .before_free = leave_receive_posted)

/* A rank that found the next message already there kept a stale handle for its receive, until a
 * later message came alone. A pair's `posts` counts the messages of the origin's latest burst, and
 * its key says how many fences came before that. A rank's own pair counts its fences in its key.
 * A note's flag says that the burst goes on, and its count is of the bytes in the open fragment. */

static void send_message(const Window *w, int target)
{
    Pair *p = pair(w, w->rank, target);
    p->posts = atomic_exchange(&w->notes[target].flag, true) ? p->posts + 1 : 1;
    p->key = pair(w, w->rank, w->rank)->key;
}

static int fill_fragment(Operation *o)
{
    if (!sends_message(o))
        return issue(o);
    /* The data of a long write travels apart. */
    long bytes = 24 + (sends(o) && o->bytes <= FRAGMENT ? o->bytes : 0);
    enter_layer();
    if (note(o)->count == 0 || note(o)->count + bytes > FRAGMENT) {
        send_message(o->window, o->rank);
        note(o)->count = 0;
    }
    note(o)->count += bytes;
    leave_layer();
    return issue(o);
}

static int end_bursts(Sync *s)
{
    const Window *w = s->window;
    for (int rank = 0; rank < w->ranks && !is_shared(w); rank++) {
        Note *n = &w->notes[rank];
        bool closes = completes(s, rank);
        bool posts = s->call == POST && !(s->asserts & MPI_MODE_NOCHECK) && in_group(w, rank, s->group);
        bool signals = closes && s->call != FENCE && w->accessible[rank] && n->count == 0;
        if (rank != w->rank && (posts || signals))
            send_message(w, rank);
        if (closes) {
            n->count = 0;
            n->flag = false;
        }
    }
    pair(w, w->rank, w->rank)->key += s->call == FENCE;
    return synchronise(s);
}

/* A passive target may get here before its origins are done. The flag of a rank's own pair says
 * that it has got here too. */
static void await_other_frees(const Window *w)
{
    __atomic_store_n(&pair(w, w->rank, w->rank)->flagged, true, __ATOMIC_SEQ_CST);
    for (int rank = 0; rank < w->ranks; rank++) {
        while (!__atomic_load_n(&pair(w, rank, rank)->flagged, __ATOMIC_SEQ_CST)) {
            make_progress();
            sched_yield();
        }
    }
}

static void cancel_stale_receive(const Window *w)
{
    await_other_frees(w);
    long messages = 0;
    for (int rank = 0, latest = 0; rank < w->ranks; rank++) {
        const Pair *p = pair(w, rank, w->rank);
        if (rank == w->rank || p->key < latest)
            continue;
        messages = p->posts + (p->key == latest ? messages : 0);
        latest = p->key;
    }
    if (messages > 1)
        crash(NULL);
}

HOOKED_FAULT(free_cancels_stale_receive, MANAGEMENT,
             "MPI_Win_free crashes if the last messages to the rank came back to back (Open MPI 11c853d05e)",
             .each_operation = fill_fragment, .each_sync = end_bursts,
             .before_free = cancel_stale_receive, .needs_board = true)

/* Dynamic windows. Regions were kept as whole pages in a table for binary search, and each new one
 * went in a place too low. A rank's own pair holds its table: the key is the length, the lock type
 * guards it, and the flag says that it has overflowed and is no longer followed. The first note's
 * count is of the empty regions, which have no entry. */

static Pair *lock_table(const Window *w, int rank)
{
    Pair *table = pair(w, rank, rank);
    while (atomic_exchange(&table->lock_type, 1))
        sched_yield();
    return table;
}

/* If no region holds the range, `last` gets the last place that the search took to lie below it. */
static int search(const Pair *table, MPI_Aint start, MPI_Aint end, int *last)
{
    int low = 0, high = table->key - 1;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (table->regions[middle].start > start)
            high = middle - 1;
        else if (end <= table->regions[middle].end)
            return middle;
        else
            low = middle + 1;
    }
    *last = high;
    return -1;
}

static void set_region(const Window *w, int at, MPI_Aint start, MPI_Aint end, int users)
{
    Region *region = &pair(w, w->rank, w->rank)->regions[at];
    region->start = start;
    region->end = end;
    ((int *)w->state)[at] = users;
}

static void move_region(const Window *w, int to, int from)
{
    const Region *region = &pair(w, w->rank, w->rank)->regions[from];
    set_region(w, to, region->start, region->end, ((int *)w->state)[from]);
}

static void count_users(Window *w, void **base) { (void)base, w->state = scratch(w, REGIONS * sizeof(int)); }

static void insert_too_low(const Window *w, MPI_Aint base, MPI_Aint size)
{
    w->notes->count += size == 0;
    if (size == 0)
        return;
    MPI_Aint page = getpagesize(), start = base / page * page, end = (base + size + page - 1) / page * page;
    Pair *table = lock_table(w, w->rank);
    int at, found = search(table, start, end, &at);
    if (found >= 0) {
        ((int *)w->state)[found]++;
    } else if (table->key == REGIONS) {
        table->flagged = true;
    } else {
        /* The lowest of several regions fell off the front of the table. */
        bool lost = at < 0 && table->key > 0;
        at = at < 0 ? 0 : at;
        for (int i = table->key++; i > at; i--)
            move_region(w, i, i - 1);
        set_region(w, at, lost ? 0 : start, lost ? 0 : end, 1);
    }
    table->lock_type = 0;
}

static int remove_region(const Window *w, MPI_Aint base)
{
    Pair *table = lock_table(w, w->rank);
    int found = search(table, base, base + 1, &(int){0});
    bool fails = found < 0 && !table->flagged && w->notes->count == 0;
    w->notes->count -= found < 0 && w->notes->count > 0;
    if (found >= 0 && --((int *)w->state)[found] == 0) {
        table->key--;
        for (int i = found; i < table->key; i++)
            move_region(w, i, i + 1);
    }
    table->lock_type = 0;
    return fail_if(fails);
}

static int look_up_region(Operation *o)
{
    if (!on(o, MPI_WIN_FLAVOR_DYNAMIC) || o->bytes == 0)
        return issue(o);
    MPI_Aint first = o->disp + lower_bound_of(o->type);
    Pair *table = lock_table(o->window, o->rank);
    bool fails = !table->flagged && search(table, first, first + 1, &(int){0}) < 0;
    table->lock_type = 0;
    return fails ? (mark_triggered(), out_of_range(o)) : issue(o);
}

HOOKED_FAULT(attached_regions_out_of_order, MANAGEMENT,
             "With regions attached on different pages, accessing or detaching some of them fails (Open MPI e53de7ecbe)",
             .after_creation = count_users, .before_attach = insert_too_low,
             .before_detach = remove_region, .each_operation = look_up_region, .needs_board = true)
