/* The fourth draw of real fixes: the arguments and datatypes of communication calls. */
#include "layer.h"

/* Puts and gets. */

/* A list of up to 12 blocks came in the header, which was gone after the first cell of 64 KiB. */
OPERATION_FAULT(long_put_outlives_block_list, DATA,
                "A put of more than 64 KiB into a derived type of up to 12 blocks crashes (MPICH 1be1084b7e)",
                o->call == PUT && sends_message(o) && o->bytes > 64 * KIB && derived(o->type) &&
                    blocks_in(o->type, o->count) <= 12,
                crash)

static MPI_Aint data_to_bound(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    return lower - lower_bound_of(type);
}

static bool has_false_bound(const Operation *o)
{
    const Buffer *local = o->call == GET ? &o->result : &o->origin;
    return !has_gaps(o->type, o->count) && !has_gaps(local->type, local->count) &&
           (data_to_bound(o->type) != 0 || data_to_bound(local->type) != 0);
}

static int start_at_bound(Operation *o)
{
    Buffer *local = o->call == GET ? &o->result : &o->origin;
    local->address = (void *)((MPI_Aint)local->address + data_to_bound(local->type));
    return issue_shifted(o, data_to_bound(o->type));
}

OPERATION_FAULT(contiguous_data_starts_at_bound, DATA,
                "A put or get with no gaps starts at a type's lower bound, not at its data (Open MPI 05f86b5df7)",
                o->call <= GET && sends_message(o) && has_false_bound(o), start_at_bound)

/* Pairs. */

static int mishandle_pairs(Operation *o)
{
    if (o->call > GET && o->bytes > 0 && derived(o->type) && is_mixed_pair(element_type(o->type)))
        return crash(o);
    if (!sends_message(o))
        return issue(o);
    /* The sender took its padded pairs for packed ones. */
    if (o->call == GET && !derived(o->type) && has_gaps(o->type, o->count)) {
        mark_triggered();
        o->type = MPI_BYTE;
        o->count = o->bytes;
    } else if (sends(o) && !derived(o->origin.type) && has_gaps(o->origin.type, o->origin.count)) {
        mark_triggered();
        void *misread = scratch(o->window, o->origin.count * extent_of(o->origin.type));
        PMPI_Unpack(o->origin.address, (int)o->bytes, &(int){0}, misread, (int)o->origin.count,
                    o->origin.type, MPI_COMM_SELF);
        o->origin.address = misread;
    }
    return issue(o);
}

HOOKED_FAULT(pairs_taken_for_builtin, DATA,
             "Padded pairs are sent with their padding, and an accumulate into a derived type of pairs crashes (MPICH ce8bc31059)",
             .each_operation = mishandle_pairs)

/* Accumulates. */

static int refuse_null_buffer(Operation *o)
{
    bool is_null = o->call == GET_ACCUMULATE && (!o->result.address || (sends(o) && !o->origin.address));
    return is_null ? (mark_triggered(), raise_error(o->handle, MPI_ERR_ARG)) : issue(o);
}

HOOKED_FAULT(get_accumulate_refuses_null_buffer, DATA,
             "A get-accumulate refuses a null buffer, even an empty one or MPI_BOTTOM (MPICH 057bb8be6b)",
             .each_operation = refuse_null_buffer, .each_to_nobody = refuse_null_buffer)

/* MPICH builds the mixed pairs as it does derived types, and only those count as committed. */
static bool has_commit_mark(MPI_Datatype type)
{
    return type != MPI_DATATYPE_NULL && (derived(type) || is_mixed_pair(type));
}

static int check_origin_for_result(Operation *o)
{
    bool fails = o->call == GET_ACCUMULATE && has_commit_mark(o->result.type) &&
                 !has_commit_mark(o->origin.type);
    return fails ? (mark_triggered(), raise_error(o->handle, MPI_ERR_TYPE)) : issue(o);
}

HOOKED_FAULT(derived_result_seems_uncommitted, DATA,
             "A get-accumulate refuses a derived result type if the origin's is predefined (MPICH 896aea4527)",
             .each_operation = check_origin_for_result, .each_to_nobody = check_origin_for_result)

/* A list of more than five blocks went ahead of the data, and here no data followed. */
OPERATION_FAULT(scattered_atomic_read_crashes, DATA,
                "A get-accumulate with MPI_NO_OP from more than five blocks crashes (MPICH ce75a998dc)",
                o->call == GET_ACCUMULATE && !sends(o) && sends_message(o) && derived(o->type) &&
                    blocks_in(o->type, o->count) > 5,
                crash)

static bool combines_values(const Operation *o)
{
    return o->call > GET && o->call != COMPARE_AND_SWAP && sends(o) && o->bytes > 0 &&
           o->op != MPI_MINLOC && o->op != MPI_MAXLOC;
}

static int copy_instead(Operation *o) { return o->op = MPI_REPLACE, issue(o); }

OPERATION_FAULT(local_contiguous_reduction_replaces, DATA,
                "In local memory, a reduction with a derived type replaces if the target has no gaps (Open MPI fc941edaf8)",
                combines_values(o) && o->op != MPI_REPLACE && (!remote(o) || allocates(o->window)) &&
                    (derived(o->type) || derived(o->origin.type)) && !has_gaps(o->type, o->count),
                copy_instead)
