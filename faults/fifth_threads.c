/* The fifth draw of real fixes: threads. */
#include "layer.h"

#include <stdatomic.h>
#include <unistd.h>

/* The first 50 calls that share a counter linger, to widen a race. */
static void linger(_Atomic long *calls)
{
    if (threaded() && (*calls)++ < 50)
        usleep(1000);
}

static int take_mutex_twice(Sync *s)
{
    const Window *w = s->window;
    for (int rank = 0; s->call == START && !is_shared(w) && rank < w->ranks; rank++)
        if (rank != w->rank && in_group(w, rank, s->group) && threaded())
            return hang(NULL);
    return synchronise(s);
}

HOOKED_FAULT(threaded_start_deadlocks, THREADS,
             "Under MPI_THREAD_MULTIPLE, MPI_Win_start on a peer hangs (Open MPI 9ef0821856)",
             .each_sync = take_mutex_twice)

/* MPI_Win_lock_all left each lock to the first operation on its target. A note's flag says that the
 * lock has been asked for, and its count is of the threads that are asking. */
static int put_off_locks(Sync *s)
{
    for (int rank = 0; s->call == LOCK_ALL && rank < s->window->ranks; rank++)
        s->window->notes[rank].flag = s->asserts & MPI_MODE_NOCHECK;
    return synchronise(s);
}

static int lock_on_demand(Operation *o)
{
    if (!during(o, IN_LOCK_ALL) || !sends_message(o) || note(o)->flag)
        return issue(o);
    if (note(o)->count++ > 0)
        return hang(o);
    linger(&o->window->notes->total);
    note(o)->flag = true;
    note(o)->count--;
    return issue(o);
}

HOOKED_FAULT(threads_ask_for_lock_twice, THREADS,
             "Under MPI_Win_lock_all, two threads that first reach a peer at once hang (Open MPI 70f8a6e792)",
             .each_sync = put_off_locks, .each_operation = lock_on_demand)

/* A note's flag says that operations on its target are open, and its count is of the threads that
 * are going through them. */
static int go_through_list(Sync *s)
{
    const Window *w = s->window;
    bool walks[w->ranks], any = false;
    for (int rank = 0; rank < w->ranks; rank++) {
        walks[rank] = completes(s, rank) && atomic_exchange(&w->notes[rank].flag, false);
        w->notes[rank].count += walks[rank];
        any |= walks[rank];
    }
    if (any)
        linger(&w->notes->total);
    int code = synchronise(s);
    for (int rank = 0; rank < w->ranks; rank++)
        w->notes[rank].count -= walks[rank];
    return code;
}

static int join_list(Operation *o)
{
    if (sends_message(o) && note(o)->count > 0)
        return crash(o);
    if (sends_message(o))
        note(o)->flag = true;
    return issue(o);
}

HOOKED_FAULT(threads_flush_meets_unissued, THREADS,
             "An operation crashes if another thread is completing earlier ones on its target (MPICH 665c2db7b2)",
             .each_sync = go_through_list, .each_operation = join_list)

/* A thread that made progress marked a request complete, and went on using it while its owner
 * freed it. Only the latest requests are remembered. */

#define RECENT 256

static struct {
    MPI_Request request;
    MPI_Win window;
    bool open;
} recent[RECENT];

static _Atomic int making_progress;

static int remember_request(Operation *o)
{
    static unsigned next;
    int code = issue(o);
    if (code == MPI_SUCCESS && o->request && sends_message(o)) {
        enter_layer();
        int at = next++ % RECENT;
        recent[at].request = *o->request;
        recent[at].window = o->handle;
        recent[at].open = true;
        leave_layer();
    }
    return code;
}

static Window *forget_requests(int count, const MPI_Request *requests)
{
    Window *w = NULL;
    enter_layer();
    for (int i = 0; i < count; i++) {
        for (int at = 0; at < RECENT; at++) {
            if (recent[at].open && recent[at].request == requests[i]) {
                recent[at].open = false;
                w = find_window(recent[at].window);
                break;
            }
        }
    }
    leave_layer();
    return w;
}

static void free_request_in_use(int count, const MPI_Request *requests)
{
    Window *w = forget_requests(count, requests);
    if (!w)
        return;
    making_progress++;
    linger(&w->notes->total);
    if (making_progress-- > 1)
        crash(NULL);
}

static int count_as_progress(Sync *s)
{
    making_progress++;
    int code = synchronise(s);
    making_progress--;
    return code;
}

HOOKED_FAULT(threads_request_freed_in_use, THREADS,
             "Completing a request crashes if another thread is completing one or synchronising (MPICH 6063f89812)",
             .each_operation = remember_request, .each_sync = count_as_progress,
             .before_wait = free_request_in_use)
