/* The fifth draw of real fixes: epochs, locks and progress. */
#include "layer.h"

#include <time.h>
#include <unistd.h>

static bool checked(int asserts) { return !(asserts & MPI_MODE_NOCHECK); }

/* Active target. */

static int skip_matching(Sync *s) { return s->asserts |= MPI_MODE_NOCHECK, synchronise(s); }

SYNC_FAULT(shared_memory_start_ignores_post, SYNCHRONISATION,
           "Where MPI allocates, operations reach a target before it posts (MPICH 393615326f)",
           (s->call == POST || s->call == START) && allocates(s->window), skip_matching)

/* The first note's flag says that access has been enabled, which nothing took back. */
static int enable_access(Sync *s)
{
    if (s->call == START || (s->call == FENCE && !(s->asserts & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED))))
        s->window->notes->flag = true;
    return synchronise(s);
}

static int need_access(Operation *o)
{
    bool fails = during(o, IN_FENCE) && !o->window->notes->flag && !remote(o) && !shares(o) && o->bytes > 0;
    return fails ? (mark_triggered(), raise_error(o->handle, MPI_ERR_RMA_SYNC)) : issue(o);
}

HOOKED_FAULT(noprecede_fence_opens_nothing, SYNCHRONISATION,
             "An operation on oneself fails if only fences with MPI_MODE_NOPRECEDE have opened epochs (Open MPI 51916c5b41)",
             .each_sync = enable_access, .each_operation = need_access)

/* The replies to a rank's locks were counted as data for its fences, which the flag of its own pair
 * stands for. A note's count is of this epoch's writes held for its target, and its total is of
 * older ones. Also, any unlock ended the passive state: the first note's flag says so. */

static int count_replies_as_data(Sync *s)
{
    const Window *w = s->window;
    if ((s->call == UNLOCK && names_a_peer(s)) || (s->call == UNLOCK_ALL && w->ranks > 1))
        pair(w, w->rank, w->rank)->flagged = true;
    if (s->call == LOCK || s->call == UNLOCK)
        w->notes->flag = s->call == UNLOCK && w->locks > 1;
    for (int rank = 0; s->call == FENCE && rank < w->ranks; rank++) {
        w->notes[rank].total += w->notes[rank].count;
        w->notes[rank].count = 0;
    }
    return synchronise(s);
}

static int miscount_fragment(Operation *o)
{
    if (sends_message(o) && during(o, IN_LOCK) && o->window->notes->flag)
        return hang(o);
    if (!sends_message(o) || !during(o, IN_FENCE) || !pair(o->window, o->rank, o->rank)->flagged)
        return issue(o);
    if (!fetches(o)) {
        note(o)->count++;
        return hold_copy(o);
    }
    /* The reply to a fetch shows that what went before it has landed. */
    release_held(&(Sync){.call = FLUSH, .rank = o->rank, .window = o->window});
    return issue(o);
}

static bool lands_late(const Sync *s, const Operation *o)
{
    if (note(o)->total > 0)
        note(o)->total--;
    else if (s->call != FENCE)
        note(o)->count--;
    else
        return true;
    return false;
}

HOOKED_FAULT(lock_replies_count_as_data, SYNCHRONISATION,
             "A rank that has locked a peer leaves fences before writes land, and an operation hangs after one of several unlocks (Open MPI 29b435a5a4)",
             .each_sync = count_replies_as_data, .each_operation = miscount_fragment,
             .forgets = lands_late, .needs_board = true)

/* Passive target. */

OPERATION_FAULT(long_write_under_lock_all_hangs, SYNCHRONISATION,
                "Under MPI_Win_lock_all, a put or accumulate of more than 8 KiB hangs (Open MPI eec1d5bf2e)",
                long_write(o) && !shares(o) && during(o, IN_LOCK_ALL) && checked(o->window->asserts), hang)

static int await_own_reply(Sync *s)
{
    bool waits = s->call == UNLOCK_ALL && checked(s->window->asserts) && !is_shared(s->window);
    return waits ? hang(NULL) : synchronise(s);
}

HOOKED_FAULT(unlock_all_awaits_own_reply, SYNCHRONISATION,
             "MPI_Win_unlock_all hangs unless the lock had MPI_MODE_NOCHECK (Open MPI d929137768)",
             .each_sync = await_own_reply)

/* Progress. A flush with nothing to wait for handled no messages. A rank's own pair counts such
 * flushes in a row in its key, and has the time of the last in `posts`. The layer does not see every
 * call that makes progress, so only a long run that is still going on holds the peers up. */

#define LONG_RUN 100
#define STALE_MILLISECONDS 100

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void end_run(Window *w) { pair(w, w->rank, w->rank)->key = 0; }
static void end_runs(int count, const MPI_Request *r) { (void)count, (void)r, for_each_window(end_run); }

/* The first note's flag says that an operation on a peer is open. */
static int flush_without_progress(Sync *s)
{
    Window *w = s->window;
    if (s->call == FLUSH && !w->notes->flag) {
        pair(w, w->rank, w->rank)->posts = milliseconds();
        pair(w, w->rank, w->rank)->key++;
    } else if (s->call != SYNC) {
        w->notes->flag = false;
        for_each_window(end_run);
    }
    return synchronise(s);
}

static int await_target(Operation *o)
{
    if (!sends_message(o) || !passive(o))
        return issue(o);
    o->window->notes->flag = true;
    /* A window's first 50 such calls linger, so that the target gets to its loop first. */
    if (o->window->notes->total++ < 50)
        usleep(1000);
    Pair *target = pair(o->window, o->rank, o->rank);
    while (target->key >= LONG_RUN) {
        mark_triggered();
        if (milliseconds() - target->posts > STALE_MILLISECONDS)
            target->key = 0;
        usleep(100);
    }
    return issue(o);
}

HOOKED_FAULT(idle_flush_makes_no_progress, SYNCHRONISATION,
             "A rank that polls its own window with MPI_Win_flush never sees a peer's operation (MPICH 4b35902a97)",
             .each_sync = flush_without_progress, .each_operation = await_target,
             .before_wait = end_runs, .needs_board = true)

/* The usual way for a polling loop to make progress. */
WRAPPER int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    if (chosen == &idle_flush_makes_no_progress)
        for_each_window(end_run);
    return PMPI_Iprobe(source, tag, comm, flag, status);
}
