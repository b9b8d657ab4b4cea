/* The fourth draw of real fixes: making and freeing windows, hints and attached memory. */
#include "layer.h"

/* Creation. */

static int lack_transport(const Window *w)
{
    return w->flavor == MPI_WIN_FLAVOR_SHARED ? MPI_SUCCESS : (mark_triggered(), MPI_ERR_WIN);
}

static int lack_transport_to_self(const Window *w)
{
    return w->ranks > 1 ? lack_transport(w) : MPI_SUCCESS;
}

HOOKED_FAULT(transports_never_started, MANAGEMENT,
             "No window but a shared one can be made (Open MPI 421532553d)",
             .before_creation = lack_transport)
HOOKED_FAULT(transport_must_reach_self, MANAGEMENT,
             "On more than one rank, no window but a shared one can be made (Open MPI 1d4f6bf4ac)",
             .before_creation = lack_transport_to_self)

OPERATION_FAULT(window_registered_empty, MANAGEMENT,
                "A put or get on a peer's created or allocated window crashes (MPICH 232c39024c)",
                o->call <= GET && sends_message(o) && !on(o, MPI_WIN_FLAVOR_DYNAMIC), crash)

/* Freeing. */

static void free_communicator_twice(const Window *w)
{
    if (w->flavor == MPI_WIN_FLAVOR_CREATE)
        crash(NULL);
}

HOOKED_FAULT(free_releases_communicator_twice, MANAGEMENT,
             "Freeing a created window crashes (Open MPI 9504969f7d)",
             .before_free = free_communicator_twice)

/* Only idle windows were counted as users of the progress hook. A note's flag says that the last
 * operation on its target is kept back for the closing call, which makes the window busy. */
static _Atomic bool hook_removed;
static int idle_windows, busy_windows;

static int note_kept_back(Operation *o)
{
    if (sends_message(o))
        note(o)->flag = !o->request;
    return issue(o);
}

static bool is_busy(const Window *w)
{
    for (int rank = 0; rank < w->ranks; rank++)
        if (w->notes[rank].flag)
            return true;
    return false;
}

static void count_window(Window *w) { ++*(is_busy(w) ? &busy_windows : &idle_windows); }

static void remove_hook_early(const Window *w)
{
    enter_layer();
    idle_windows = busy_windows = 0;
    for_each_window(count_window);
    if (!is_busy(w) && idle_windows == 1 && busy_windows > 0)
        hook_removed = true;
    leave_layer();
}

static int need_hook(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++) {
        if (completes(s, rank) && s->window->notes[rank].flag) {
            if (hook_removed)
                return crash(NULL);
            s->window->notes[rank].flag = false;
        }
    }
    return synchronise(s);
}

HOOKED_FAULT(free_stops_progress_of_others, MANAGEMENT,
             "If a window is freed while all others have operations open, completing those crashes (MPICH 60ca21cf73)",
             .each_operation = note_kept_back, .each_sync = need_hook,
             .before_free = remove_hook_early)

/* Hints. */

static bool mentions(MPI_Info info, const char *key)
{
    const Window given = {.hints = info};
    return has_hint(&given, key, "true") || has_hint(&given, key, "false");
}

static const char *default_alloc_shm(const Window *w) { return allocates(w) ? "true" : "false"; }

/* The first note's count says that the program chose against the default, and its flag that the
 * choice is lost. */
static void note_choice(Window *w, MPI_Info info)
{
    w->notes->count = w->flavor != MPI_WIN_FLAVOR_DYNAMIC && mentions(info, "alloc_shm") &&
                      !has_hint(&(Window){.hints = info}, "alloc_shm", default_alloc_shm(w));
}

static void note_first_choice(Window *w, void **base) { (void)base, note_choice(w, w->hints); }

static int reset_unmentioned(Window *w, MPI_Info info)
{
    if (mentions(info, "alloc_shm"))
        note_choice(w, info);
    w->notes->flag = w->notes->count && !mentions(info, "alloc_shm");
    return PMPI_Win_set_info(w->handle, info);
}

static void report_default(const Window *w, MPI_Info info)
{
    if (w->notes->flag)
        mark_triggered(), PMPI_Info_set(info, "alloc_shm", default_alloc_shm(w));
}

HOOKED_FAULT(set_info_resets_alloc_shm, MANAGEMENT,
             "MPI_Win_set_info resets alloc_shm to its default unless it is given again (MPICH 0b13a14ffd)",
             .after_creation = note_first_choice, .each_set_info = reset_unmentioned,
             .after_get_info = report_default)

/* Dynamic windows. A region that went in below another began with that one's count of users, so
 * detaching it did not give its slot back. */

#define SLOTS 48

typedef struct {
    int used;
    struct Slot {
        MPI_Aint start, end;
        int users;
    } slots[SLOTS]; /* by address */
} Table;

static void make_table(Window *w, void **base) { (void)base, w->state = scratch(w, sizeof(Table)); }

static bool full_of_stale_slots(const Window *w)
{
    return ((Table *)w->state)->used == SLOTS && w->attached < SLOTS;
}

static struct Slot *slot_around(Table *t, MPI_Aint start, MPI_Aint end)
{
    for (int i = t->used - 1; i >= 0; i--)
        if (t->slots[i].start <= start && end <= t->slots[i].end)
            return &t->slots[i];
    return NULL;
}

static void take_slot(const Window *w, MPI_Aint base, MPI_Aint size)
{
    enter_layer();
    Table *t = w->state;
    struct Slot *slot = slot_around(t, base, base + size);
    if (slot) {
        slot->users++;
    } else if (t->used < SLOTS) {
        int at = t->used++;
        for (; at > 0 && t->slots[at - 1].start > base; at--)
            t->slots[at] = t->slots[at - 1];
        t->slots[at] = (struct Slot){base, base + size, t->slots[at].users + 1};
    }
    leave_layer();
}

static int release_slot(const Window *w, MPI_Aint base)
{
    enter_layer();
    Table *t = w->state;
    struct Slot *slot = slot_around(t, base, base);
    if (slot && --slot->users == 0) {
        struct Slot *last = &t->slots[--t->used];
        memmove(slot, slot + 1, (last - slot) * sizeof *slot);
        last->users = 0;
    }
    leave_layer();
    return MPI_SUCCESS;
}

HOOKED_FAULT(lower_region_never_detached, MANAGEMENT,
             "A region attached below another keeps its slot when detached, and attaching fails at 48 slots (Open MPI c95e4538bf)",
             .after_creation = make_table, .refuses_attach = full_of_stale_slots,
             .before_attach = take_slot, .before_detach = release_slot)
