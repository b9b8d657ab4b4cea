/* The fourth draw of real fixes: leaks. The sizes of the MPI's own records are estimates. */
#include "layer.h"

#include <stdatomic.h>
#include <unistd.h>

static void leak_lone_part(const Window *w)
{
    if (w->flavor == MPI_WIN_FLAVOR_SHARED && w->ranks == 1 && w->size > 0)
        leak(w->size);
}

HOOKED_FAULT(lone_shared_window_leaks_memory, MANAGEMENT,
             "Freeing a shared window of one rank leaks its memory (MPICH d2fadf793b)",
             .before_free = leak_lone_part)

/* A record was freed only if its operation was the window's last. The first note's flag says that
 * one is under way. */
static int leak_unless_alone(Operation *o)
{
    if (o->call <= ACCUMULATE && sends_message(o)) {
        if (o->window->notes->flag)
            leak(512);
        o->window->notes->flag = true;
    }
    return issue(o);
}

static int note_completion(Sync *s)
{
    if (completes(s, s->rank))
        s->window->notes->flag = false;
    return synchronise(s);
}

HOOKED_FAULT(overlapping_operations_leak, DATA,
             "A put, get or accumulate leaks 512 bytes if another is under way on its window (MPICH 7ddfa17b5b)",
             .each_operation = leak_unless_alone, .each_sync = note_completion)

/* Leaks at the target. The origin adds the bytes to the `posts` of the target's own pair. A thread
 * leaks them there, since a passive target makes no call that the layer sees. */

static void leak_owed(const Window *w)
{
    long owed = atomic_exchange(&pair(w, w->rank, w->rank)->posts, 0);
    if (owed > 0)
        leak(owed);
}

static void visit(Window *w) { leak_owed(w); }

static void *keep_leaking(void *unused)
{
    for (;; usleep(1000))
        for_each_window(visit);
    return unused;
}

static void start_thread(void) { pthread_create(&(pthread_t){0}, NULL, keep_leaking, NULL); }

static int start_leaking(const Window *w)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return (void)w, pthread_once(&once, start_thread), MPI_SUCCESS;
}

static void leak_at_target(const Operation *o, long bytes)
{
    mark_triggered();
    pair(o->window, o->rank, o->rank)->posts += bytes;
}

static int leak_request(Operation *o)
{
    if (o->call == FETCH_AND_OP && sends_message(o))
        leak_at_target(o, 512);
    return issue(o);
}

HOOKED_FAULT(fetch_leaks_at_target, DATA,
             "A fetch-and-op leaks 512 bytes at its target (MPICH a6a2531b87)",
             .each_operation = leak_request, .before_creation = start_leaking,
             .before_free = leak_owed, .needs_board = true)

static int leak_headers(Operation *o)
{
    if (o->call == GET_ACCUMULATE && sends_message(o))
        leak_at_target(o, 72 * blocks_in(o->type, o->count));
    return issue(o);
}

HOOKED_FAULT(get_accumulate_leaks_at_target, DATA,
             "A get-accumulate leaks 72 bytes a block at its target (MPICH 28c721724c)",
             .each_operation = leak_headers, .before_creation = start_leaking,
             .before_free = leak_owed, .needs_board = true)
