/* The second draw of real fixes: synchronisation, and threads. */
#include "layer.h"

#include <unistd.h>

static bool by_message(const Window *w) { return w->flavor != MPI_WIN_FLAVOR_SHARED; }
static bool flushes(const Sync *s) { return s->call >= FLUSH && s->call != SYNC; }

static bool asks_a_peer_for_lock(const Sync *s)
{
    return by_message(s->window) && !(s->asserts & MPI_MODE_NOCHECK) &&
           (s->call == LOCK ? names_a_peer(s) : s->call == LOCK_ALL && s->window->ranks > 1);
}

static bool has_a_peer(const Window *w, MPI_Group group)
{
    int size;
    PMPI_Group_size(group, &size);
    return size > (int)in_group(w, w->rank, group);
}

/* Epochs. */

static int crash_in_reply(Sync *s)
{
    bool posts = s->call == POST && by_message(s->window) && !(s->asserts & MPI_MODE_NOCHECK) &&
                 has_a_peer(s->window, s->group);
    return posts || asks_a_peer_for_lock(s) ? crash(NULL) : synchronise(s);
}

HOOKED_FAULT(control_message_crashes, SYNCHRONISATION,
             "A post to a peer or a lock on one crashes (Open MPI b04a2339c5)",
             .each_sync = crash_in_reply)

static int crash_unless_first_rank(Sync *s)
{
    const Window *w = s->window;
    bool releases = (s->call == UNLOCK || s->call == UNLOCK_ALL) && !(w->asserts & MPI_MODE_NOCHECK);
    for (int rank = 0; rank < w->ranks && w->rank > 0 && by_message(w); rank++)
        if ((releases || s->call == COMPLETE) && rank != w->rank && w->accessible[rank] &&
            completes(s, rank))
            return crash(NULL);
    return synchronise(s);
}

HOOKED_FAULT(only_first_rank_can_close, SYNCHRONISATION,
             "On any rank but 0, an unlock or MPI_Win_complete of a peer crashes (Open MPI 0de9445fc7)",
             .each_sync = crash_unless_first_rank)

/* Completion. In the next two faults, a note's flag says that the target is known to have granted
 * access, and its count covers the time since the last call that completed the target. */

static int note_grants(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++) {
        Note *n = &s->window->notes[rank];
        if (s->call == START || s->call == LOCK_ALL || (s->call == LOCK && s->rank == rank))
            n->flag = s->asserts & MPI_MODE_NOCHECK;
        if (completes(s, rank)) {
            n->flag = flushes(s);
            n->count = 0;
        }
    }
    return synchronise(s);
}

/* The count is of large writes, which do make the next flush wait. */
static int hold_small_write(Operation *o)
{
    bool writes = (o->call == PUT || o->call == ACCUMULATE) && remote(o) && passive(o) &&
                  by_message(o->window) && o->bytes > 0;
    note(o)->count += writes && slow(o);
    if (writes && note(o)->count == 0)
        return hold_copy(o);
    release_held(&(Sync){.call = FLUSH, .rank = o->rank, .window = o->window});
    return issue(o);
}

/* Until access is granted a write waits, and the flush travels with it. Only the program's own
 * calls have a handle. */
static bool flush_goes_alone(const Sync *s, const Operation *o)
{
    return s->handle == o->handle && flushes(s) && (note(o)->flag || s->call >= FLUSH_LOCAL);
}

HOOKED_FAULT(later_flush_forgets_small_writes, SYNCHRONISATION,
             "Once a lock is granted, a flush after small writes completes them only at the origin (MPICH cc158ff2bd)",
             .each_operation = hold_small_write, .each_sync = note_grants,
             .forgets = flush_goes_alone)

/* The count is of the bytes in fragments, headers included. A long write sends them off. */
static int fill_fragment(Operation *o)
{
    bool waits = remote(o) && by_message(o->window) && !during(o, IN_FENCE) && !note(o)->flag;
    if (long_write(o))
        note(o)->count = 0;
    else if (waits)
        note(o)->count += 24 + (sends(o) && o->bytes <= FRAGMENT ? o->bytes : 0);
    return issue(o);
}

static int miscount_fragments(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++)
        if (completes(s, rank) && s->window->notes[rank].count > FRAGMENT)
            return hang(NULL);
    return note_grants(s);
}

HOOKED_FAULT(queued_fragments_hang, SYNCHRONISATION,
             "A lock or start epoch that begins with over 8 KiB of small operations hangs (Open MPI 672d96704c)",
             .each_operation = fill_fragment, .each_sync = miscount_fragments)

/* Threads. */

static int take_mutex_twice(Sync *s)
{
    return asks_a_peer_for_lock(s) && threaded() ? hang(NULL) : synchronise(s);
}

HOOKED_FAULT(threaded_lock_deadlocks, THREADS,
             "Under MPI_THREAD_MULTIPLE, a lock on a peer hangs (Open MPI e68ed2876c)",
             .each_sync = take_mutex_twice)

/* How many threads are in a call that can take part in the chosen fault's race. */
static _Atomic int racers;
static _Atomic long joined; /* such calls so far */

static void join_race(void)
{
    racers++;
    joined++;
}

/* The caller is one of the racers. A window's first 50 such calls linger, to widen the race. */
static bool meets_a_racer(const Window *w)
{
    long before = joined;
    if (racers == 1 && threaded() && w->notes->total++ < 50)
        usleep(1000);
    return racers > 1 || joined > before;
}

static int race_for_tags(Operation *o)
{
    if (!long_write(o) || !by_message(o->window))
        return issue(o);
    join_race();
    int code = meets_a_racer(o->window) ? hang(o) : issue(o);
    racers--;
    return code;
}

HOOKED_FAULT(threads_long_writes_hang, THREADS,
             "Writes of more than 8 KiB from two threads at once hang (Open MPI d7264aa613)",
             .each_operation = race_for_tags)

/* MPI_Win_lock_all leaves each request for a lock to the first operation on that target. */
static int race_in_first_operation(Operation *o)
{
    join_race();
    bool asks = during(o, IN_LOCK_ALL) && !(o->window->asserts & MPI_MODE_NOCHECK) && remote(o) &&
                by_message(o->window) && note(o)->count != o->window->epochs;
    note(o)->count = o->window->epochs;
    int code = asks && meets_a_racer(o->window) ? hang(o) : issue(o);
    racers--;
    return code;
}

static int race_in_lock(Sync *s)
{
    join_race();
    bool asks = s->call == LOCK && asks_a_peer_for_lock(s);
    int code = asks && meets_a_racer(s->window) ? hang(NULL) : synchronise(s);
    racers--;
    return code;
}

HOOKED_FAULT(threads_lose_lock_grant, THREADS,
             "A request for a lock hangs if another thread is in a one-sided call (Open MPI 7af138f83b)",
             .each_operation = race_in_first_operation, .each_sync = race_in_lock)

/* The first note's flag says that the window has copies that no call has waited for. */
static int list_copy(Operation *o)
{
    if (o->call > GET || o->bytes == 0 || (remote(o) && !allocates(o->window)) ||
        !has_hint(o->window, "perf_preference", "mr"))
        return issue(o);
    join_race();
    o->window->notes->flag = true;
    int code = issue(o);
    racers--;
    return code;
}

static int race_through_copies(Sync *s)
{
    if (!completes(s, s->rank) || !s->window->notes->flag)
        return synchronise(s);
    join_race();
    int code = meets_a_racer(s->window) ? crash(NULL) : MPI_SUCCESS;
    s->window->notes->flag = false;
    racers--;
    return code == MPI_SUCCESS ? synchronise(s) : code;
}

HOOKED_FAULT(threads_flush_shared_copies_crashes, THREADS,
             "With perf_preference=mr, threads that copy and flush in shared memory crash (MPICH e24f3765d8)",
             .each_operation = list_copy, .each_sync = race_through_copies)
