/* The second draw of real fixes: the arguments and datatypes of communication calls. */
#include "layer.h"

static bool by_message(const Operation *o) { return remote(o) && !shares(o); }

static bool accumulates(const Operation *o)
{
    return o->call == ACCUMULATE || o->call == GET_ACCUMULATE;
}

/* Whether it needs the target's old values to work out the new ones. */
static bool combines(const Operation *o)
{
    return accumulates(o) && o->bytes > 0 && o->op != MPI_REPLACE && o->op != MPI_NO_OP;
}

/* Puts and gets. */

OPERATION_FAULT(shared_get_crashes, DATA,
                "A get from a peer in a shared window crashes (MPICH a7d8e188cb)",
                o->call == GET && shares(o) && remote(o) && o->bytes > 0, crash)

static bool seems_too_long(const Operation *o)
{
    const Window *w = o->window;
    return lower_bound_of(o->type) < 0 &&
           o->disp * w->disp_units[o->rank] + o->bytes > w->sizes[o->rank];
}

OPERATION_FAULT(range_check_ignores_lower_bound, DATA,
                "A put near the window's end fails if its type has negative offsets (Open MPI df14cbf039)",
                o->call == PUT && o->bytes > 0 && !shares(o) && !on(o, MPI_WIN_FLAVOR_DYNAMIC) &&
                    seems_too_long(o),
                out_of_range)

static bool has_many_blocks(const Operation *o)
{
    return blocks_in(o->type, o->count) > 32 ||
           (sends(o) && blocks_in(o->origin.type, o->origin.count) > 32) ||
           (fetches(o) && blocks_in(o->result.type, o->result.count) > 32);
}

OPERATION_FAULT(many_blocks_lost, DATA,
                "An operation with more than 32 blocks on any side loses its data (MPICH cdc6836c26)",
                remote(o) && o->bytes > 32 && has_many_blocks(o), drop)

static int leave_request_unset(Operation *o)
{
    return o->request ? (mark_triggered(), MPI_SUCCESS) : issue(o);
}

HOOKED_FAULT(proc_null_request_unset, DATA,
             "A request-based call to MPI_PROC_NULL does not set its request (MPICH 2ebbda7252)",
             .each_to_nobody = leave_request_unset)

/* MPICH has room for three of the program's datatypes before it makes a table for more. A target
 * looked the origin's handle up as its own. Only committed types are counted here. */

typedef struct Committed {
    MPI_Datatype type;
    bool in_table;
    struct Committed *next;
} Committed;

static Committed *committed;
static int outside_table;
static bool has_table;

static Committed **find_committed(MPI_Datatype type)
{
    Committed **link = &committed;
    while (*link && (*link)->type != type)
        link = &(*link)->next;
    return link;
}

static void publish_table(Window *w) { pair(w, w->rank, w->rank)->flagged = has_table; }
static void publish_at_creation(Window *w, void **base) { (void)base, publish_table(w); }

static int look_up_at_target(Operation *o)
{
    enter_layer();
    const Committed *entry = *find_committed(o->type);
    bool missing = entry && entry->in_table && !pair(o->window, o->rank, o->rank)->flagged;
    leave_layer();
    bool looks_up = (o->call == PUT || o->call == GET_ACCUMULATE) && by_message(o) && o->bytes > 0;
    return looks_up && missing ? crash(o) : issue(o);
}

HOOKED_FAULT(target_lacks_type_table, DATA,
             "A put or get-accumulate with a fourth derived type crashes if the target never had four (MPICH 08c52c2e26)",
             .each_operation = look_up_at_target, .after_creation = publish_at_creation,
             .needs_board = true)

WRAPPER int MPI_Type_commit(MPI_Datatype *type)
{
    int code = PMPI_Type_commit(type);
    if (chosen != &target_lacks_type_table || code != MPI_SUCCESS || !derived(*type))
        return code;
    enter_layer();
    Committed **link = find_committed(*type);
    if (!*link) {
        *link = malloc(sizeof **link);
        **link = (Committed){*type, outside_table == 3, NULL};
        outside_table += !(*link)->in_table;
        has_table |= (*link)->in_table;
        for_each_window(publish_table);
    }
    leave_layer();
    return code;
}

WRAPPER int MPI_Type_free(MPI_Datatype *type)
{
    if (chosen != &target_lacks_type_table)
        return PMPI_Type_free(type);
    enter_layer();
    Committed **link = find_committed(*type), *entry = *link;
    if (entry) {
        outside_table -= !entry->in_table;
        *link = entry->next;
        free(entry);
    }
    leave_layer();
    return PMPI_Type_free(type);
}

/* Accumulates. */

OPERATION_FAULT(atomics_unsupported, DATA,
                "Every accumulate or atomic call to a peer fails (MPICH abf369bc95)",
                o->call > GET && remote(o) && o->bytes > 0, refuse)

OPERATION_FAULT(mixed_pairs_unmapped, DATA,
                "An accumulate of a pair type other than MPI_2INT fails (MPICH c1ddd1cfe3)",
                o->call > GET && remote(o) && o->bytes > 0 && is_mixed_pair(element_type(o->type)),
                refuse)

OPERATION_FAULT(long_replace_hangs, DATA,
                "An accumulate of more than 8 KiB with MPI_REPLACE never ends (Open MPI 927098d567)",
                o->call == ACCUMULATE && o->op == MPI_REPLACE && long_write(o) && !shares(o), hang)
OPERATION_FAULT(long_reduction_crashes, DATA,
                "A reduction or get-accumulate of more than 8 KiB crashes (Open MPI 29e00f9161)",
                (combines(o) || (o->call == GET_ACCUMULATE && sends(o))) && by_message(o) &&
                    o->bytes > FRAGMENT,
                crash)

/* About how many bytes it takes to send the arguments that built a type. */
static size_t description_size(MPI_Datatype type)
{
    int integer_count, address_count, type_count, kind;
    PMPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &kind);
    size_t size = (4 + integer_count + type_count) * sizeof(int) + address_count * sizeof(MPI_Aint);
    if (kind == MPI_COMBINER_NAMED)
        return 0;
    if (size > FRAGMENT)
        return size;
    int integers[integer_count + 1];
    MPI_Aint addresses[address_count + 1];
    MPI_Datatype types[type_count + 1];
    PMPI_Type_get_contents(type, integer_count, address_count, type_count, integers, addresses,
                           types);
    for (int i = 0; i < type_count; i++) {
        size += description_size(types[i]);
        if (derived(types[i]))
            PMPI_Type_free(&types[i]);
    }
    return size;
}

OPERATION_FAULT(long_type_description_crashes, DATA,
                "An accumulate crashes if its target type takes over 8 KiB to describe (Open MPI 7f6de57653)",
                accumulates(o) && by_message(o) && o->bytes > 0 &&
                    description_size(o->type) > FRAGMENT,
                crash)

static bool lists_adjacent_blocks(const Operation *o)
{
    int integers, addresses, types, kind;
    PMPI_Type_get_envelope(o->type, &integers, &addresses, &types, &kind);
    bool lists_several = (kind == MPI_COMBINER_INDEXED_BLOCK && integers > 3) ||
                         (kind == MPI_COMBINER_HINDEXED_BLOCK && addresses > 1);
    return lists_several && !has_gaps(o->type, o->count);
}

static int replace(Operation *o) { return o->op = MPI_REPLACE, issue(o); }

OPERATION_FAULT(adjacent_blocks_replaced, DATA,
                "An accumulate into an indexed-block type with no gaps replaces (Open MPI 1a3597aa93)",
                combines(o) && lists_adjacent_blocks(o), replace)

/* The origin's elements side by side. Those after the first `kept` bytes of data are junk. */
static Buffer flat_origin(const Operation *o, MPI_Count kept)
{
    MPI_Datatype element = element_type(o->origin.type);
    int size, room, used = 0;
    PMPI_Type_size(element, &size);
    MPI_Count count = o->bytes / size;
    size_t span = count * extent_of(element);
    void *values = memset(scratch(o->window, span), 0x55, span);
    PMPI_Pack_size((int)o->origin.count, o->origin.type, MPI_COMM_SELF, &room);
    void *packed = malloc(room);
    PMPI_Pack(o->origin.address, (int)o->origin.count, o->origin.type, packed, room, &used,
              MPI_COMM_SELF);
    PMPI_Unpack(packed, used, &(int){0}, values, (int)(kept / size), element, MPI_COMM_SELF);
    free(packed);
    return (Buffer){values, count, element};
}

static int spoil_after_64_kib(Operation *o)
{
    return o->origin = flat_origin(o, 64 * KIB), issue(o);
}

OPERATION_FAULT(local_scattered_reduction_overruns, DATA,
                "In local memory, a reduction into gaps goes wrong after 64 KiB (Open MPI efa37c17c8)",
                combines(o) && (!remote(o) || allocates(o->window)) && o->bytes > 64 * KIB &&
                    derived(o->type) && has_gaps(o->type, o->count),
                spoil_after_64_kib)

static int fetch_all_reduce_first(Operation *o)
{
    Operation first = *o;
    first.call = ACCUMULATE;
    first.request = NULL;
    first.origin = flat_origin(o, o->bytes);
    first.origin.count /= o->count;
    first.count = 1;
    o->op = MPI_NO_OP;
    int code = issue(o);
    return code == MPI_SUCCESS ? issue(&first) : code;
}

OPERATION_FAULT(get_accumulate_reduces_first_only, DATA,
                "A get-accumulate into several of a derived type reduces only the first (Open MPI 0031008f3c)",
                o->call == GET_ACCUMULATE && combines(o) && !shares(o) && derived(o->type) &&
                    o->count > 1,
                fetch_all_reduce_first)
