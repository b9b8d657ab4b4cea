/* The fourth draw of real fixes: request-based operations, and the calls that complete them. */
#include "layer.h"

/* MPICH hands the network a put or get as it is, if each side has blocks of 16 KiB or no gaps. */
static bool is_dense(MPI_Datatype type)
{
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    return !has_gaps(type, 2) || size / blocks_in(type, 1) >= 16 * KIB;
}

static MPI_Datatype local_type(const Operation *o) { return sends(o) ? o->origin.type : o->result.type; }
static bool scattered(const Operation *o) { return has_gaps(o->type, 2) || has_gaps(local_type(o), 2); }

static bool goes_unpacked(const Operation *o)
{
    return o->request && remote(o) && o->bytes > 0 && !shares(o) && !on(o, MPI_WIN_FLAVOR_DYNAMIC) &&
           (o->call <= GET ? is_dense(o->type) && is_dense(local_type(o)) : !scattered(o));
}

static int leave_request_open(Operation *o)
{
    start_request(o->request);
    o->request = NULL;
    return issue(o);
}

OPERATION_FAULT(large_block_request_never_completes, SYNCHRONISATION,
                "The request of a put or get with gaps never completes if its blocks have 16 KiB or more (MPICH 95ef429c10)",
                o->call <= GET && goes_unpacked(o) && scattered(o), leave_request_open)

OPERATION_FAULT(threaded_request_from_wrong_pool, THREADS,
                "Under MPI_THREAD_MULTIPLE, a request-based operation on a peer crashes unless it is packed (MPICH 085b237824)",
                goes_unpacked(o) && threaded(), crash)

/* The next two faults act in a wait or a test, and so keep a table of the open requests. */

typedef struct Open {
    MPI_Request request;
    MPI_Win window;
    int rank;
    bool spent; /* the program has completed it before */
    struct Open *next;
} Open;

static Open **bucket(MPI_Request request)
{
    static Open *table[16381];
    return &table[(uintptr_t)request % (sizeof table / sizeof *table)];
}

static void enter(Open *open)
{
    enter_layer();
    open->next = *bucket(open->request);
    *bucket(open->request) = open;
    leave_layer();
}

static Open *take(MPI_Request request)
{
    enter_layer();
    Open **link = bucket(request);
    while (*link && (*link)->request != request)
        link = &(*link)->next;
    Open *open = *link;
    if (open)
        *link = open->next;
    leave_layer();
    return open;
}

static void make_complete(MPI_Request *request) { drop(&(Operation){.request = request}); }

static int issue_and_enter(Operation *o)
{
    int code = issue(o), done;
    if (code != MPI_SUCCESS)
        return code;
    /* Requests that are complete at once may all have the same handle. */
    PMPI_Test(o->request, &done, MPI_STATUS_IGNORE);
    if (done)
        make_complete(o->request);
    Open *open = malloc(sizeof *open);
    *open = (Open){.request = *o->request, .window = o->handle, .rank = o->rank};
    enter(open);
    return code;
}

static int enter_if_remote(Operation *o)
{
    return o->request && sends_message(o) ? issue_and_enter(o) : issue(o);
}

static int enter_any(Operation *o) { return o->request && !shares(o) ? issue_and_enter(o) : issue(o); }

HOOKED_FAULT(wait_after_unlock_refused, SYNCHRONISATION,
             "Completing a request fails once its target is unlocked (MPICH 9f3b12348c)",
             .each_operation = enter_if_remote)
HOOKED_FAULT(completed_request_not_freed, SYNCHRONISATION,
             "A wait or test leaves the handle of a completed request set, and leaks it (Open MPI 037656bc1d)",
             .each_operation = enter_any)

/* One handle stands for all that were not freed, so that the MPI does not run out of them. */
static MPI_Request unfreed = MPI_REQUEST_NULL;

/* Takes the requests out of the table, since another thread may get their handles once they end. */
static Open **claim(int count, MPI_Request *requests)
{
    if (count <= 0 || (chosen != &wait_after_unlock_refused && chosen != &completed_request_not_freed))
        return NULL;
    Open **claimed = calloc(count, sizeof *claimed);
    for (int i = 0; i < count; i++) {
        if (requests[i] != MPI_REQUEST_NULL && requests[i] == unfreed) {
            make_complete(&requests[i]);
            claimed[i] = malloc(sizeof **claimed);
            *claimed[i] = (Open){.request = requests[i], .spent = true};
        } else {
            claimed[i] = take(requests[i]);
        }
    }
    return claimed;
}

static void keep_handle(Open *open, MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL) {
        enter(open);
        return;
    }
    enter_layer();
    if (unfreed == MPI_REQUEST_NULL)
        make_complete(&unfreed);
    leave_layer();
    *request = unfreed;
    if (!open->spent)
        leak(256);
    free(open);
}

/* The first wait or test of a request flushed its target, and that completed it. */
static bool flush_fails(Open *open)
{
    const Window *w = find_window(open->window);
    bool locked = w && w->epoch >= IN_LOCK && open->rank < w->ranks && w->accessible[open->rank];
    free(open);
    return !locked;
}

static int settle(Open **claimed, int count, MPI_Request *requests, int code)
{
    bool fails = false;
    for (int i = 0; claimed && i < count; i++) {
        if (claimed[i] && chosen == &completed_request_not_freed)
            keep_handle(claimed[i], &requests[i]);
        else if (claimed[i])
            fails |= flush_fails(claimed[i]);
    }
    free(claimed);
    if (!fails)
        return code;
    mark_triggered();
    PMPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_RMA_SYNC);
    return MPI_ERR_RMA_SYNC;
}

#define COMPLETING_CALL(name, count, parameters, arguments)                                        \
    WRAPPER int name parameters                                                                    \
    {                                                                                              \
        if (chosen->before_wait)                                                                   \
            chosen->before_wait(count, requests);                                                  \
        Open **claimed = claim(count, requests);                                                   \
        return settle(claimed, count, requests, P##name arguments);                                \
    }

COMPLETING_CALL(MPI_Wait, 1, (MPI_Request *requests, MPI_Status *status), (requests, status))
COMPLETING_CALL(MPI_Test, 1, (MPI_Request *requests, int *flag, MPI_Status *status),
                (requests, flag, status))
COMPLETING_CALL(MPI_Waitall, n, (int n, MPI_Request requests[], MPI_Status statuses[]),
                (n, requests, statuses))
COMPLETING_CALL(MPI_Testall, n, (int n, MPI_Request requests[], int *flag, MPI_Status statuses[]),
                (n, requests, flag, statuses))
COMPLETING_CALL(MPI_Waitany, n, (int n, MPI_Request requests[], int *index, MPI_Status *status),
                (n, requests, index, status))
COMPLETING_CALL(MPI_Testany, n,
                (int n, MPI_Request requests[], int *index, int *flag, MPI_Status *status),
                (n, requests, index, flag, status))
COMPLETING_CALL(MPI_Waitsome, n,
                (int n, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[]),
                (n, requests, done, indices, statuses))
COMPLETING_CALL(MPI_Testsome, n,
                (int n, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[]),
                (n, requests, done, indices, statuses))

/* Keeps the table free of handles that the MPI may hand out again. */
WRAPPER int MPI_Request_free(MPI_Request *request)
{
    Open **claimed = claim(1, request);
    if (claimed)
        free(*claimed), free(claimed);
    return PMPI_Request_free(request);
}
