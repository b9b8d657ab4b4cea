/* The third draw of real fixes: the arguments and datatypes of communication calls. */
#include "layer.h"

/* Puts and gets. */

static int forget_displacement(Operation *o) { return o->disp = 0, issue(o); }

/* A list of up to five blocks fitted in the message's header, and took another path. */
OPERATION_FAULT(scattered_put_loses_displacement, DATA,
                "A put into more than five blocks ignores its displacement (MPICH 53c1f12600)",
                o->call == PUT && sends_message(o) && o->disp != 0 &&
                    blocks_in(o->type, o->count) > 5,
                forget_displacement)

/* The window's own base is taken to be aligned. */
static bool misaligned(const Operation *o)
{
    MPI_Aint local = (MPI_Aint)o->result.address + lower_bound_of(o->result.type);
    MPI_Aint offset = o->disp * o->window->disp_units[o->rank] + lower_bound_of(o->type);
    return (local | offset | o->bytes) % 4 != 0;
}

OPERATION_FAULT(long_unaligned_get_hangs, DATA,
                "A get of more than 16 KiB hangs if an address or its size is no multiple of 4 (Open MPI 45da311473)",
                o->call == GET && sends_message(o) && o->bytes > 16 * KIB && misaligned(o) &&
                    !has_gaps(o->type, o->count) && !has_gaps(o->result.type, o->result.count),
                hang)

OPERATION_FAULT(long_request_write_crashes, DATA,
                "MPI_Rput or MPI_Raccumulate of more than 8 KiB crashes (Open MPI 5b9c82a964)",
                o->request && long_write(o) && !shares(o), crash)

/* Accumulates. */

OPERATION_FAULT(endpoint_lacks_atomics, DATA,
                "No accumulate or atomic call to a peer is permitted (MPICH 6697577f67)",
                o->call > GET && sends_message(o), refuse)

OPERATION_FAULT(no_op_sized_by_origin, DATA,
                "A get-accumulate with MPI_NO_OP and an origin count of 0 fetches nothing (MPICH 69fc148043)",
                o->call == GET_ACCUMULATE && !sends(o) && o->origin.count == 0 && o->bytes > 0, drop)

OPERATION_FAULT(long_get_accumulate_crashes, DATA,
                "A get-accumulate that sends more than 8 KiB crashes (Open MPI a31bfbeb2c)",
                o->call == GET_ACCUMULATE && sends(o) && sends_message(o) && o->bytes > FRAGMENT,
                crash)

static bool of_padded_pairs(MPI_Datatype type)
{
    return derived(type) && has_gaps(element_type(type), 2);
}

static MPI_Count elements_in(const Operation *o)
{
    int size;
    PMPI_Type_size(element_type(o->type), &size);
    return o->bytes / size;
}

/* Room for as many elements as the operation has, side by side, with `filler` in every byte. */
static Buffer flat_buffer(const Operation *o, int filler)
{
    MPI_Datatype element = element_type(o->type);
    size_t span = elements_in(o) * extent_of(element);
    return (Buffer){memset(scratch(o->window, span), filler, span), elements_in(o), element};
}

static int read_packed_as_padded(Operation *o)
{
    Buffer flat = flat_buffer(o, 0);
    PMPI_Pack(o->origin.address, (int)o->origin.count, o->origin.type, flat.address,
              (int)(flat.count * extent_of(flat.type)), &(int){0}, MPI_COMM_SELF);
    return o->origin = flat, issue(o);
}

OPERATION_FAULT(get_accumulate_misreads_packed_pairs, DATA,
                "A get-accumulate into a derived type of padded pairs misreads all but the first (MPICH d112e93ab5)",
                o->call == GET_ACCUMULATE && sends(o) && sends_message(o) &&
                    of_padded_pairs(o->type) && elements_in(o) > 1,
                read_packed_as_padded)

OPERATION_FAULT(derived_pair_origin_crashes, DATA,
                "MPI_MINLOC or MPI_MAXLOC from a derived type of padded pairs crashes (Open MPI fb23119592)",
                (reduces(o, MPI_MINLOC) || reduces(o, MPI_MAXLOC)) && o->bytes > 0 && !shares(o) &&
                    !on(o, MPI_WIN_FLAVOR_DYNAMIC) && of_padded_pairs(o->origin.type) &&
                    elements_in(o) > 1,
                crash)

static int reduce_junk(Operation *o) { return o->origin = flat_buffer(o, 0x55), issue(o); }

OPERATION_FAULT(long_scattered_reduction_garbled, DATA,
                "A reduction of more than 8 KiB into a derived type with gaps uses wrong values (Open MPI 949abe45cd)",
                o->call == ACCUMULATE && o->op != MPI_REPLACE && long_write(o) && !shares(o) &&
                    derived(o->type) && has_gaps(o->type, o->count),
                reduce_junk)

/* Single-element atomics. */

static bool fetches_one_word(const Operation *o)
{
    return (o->call == FETCH_AND_OP || o->call == GET_ACCUMULATE) && sends_message(o) &&
           o->origin.count == 1 && o->bytes <= 8;
}

OPERATION_FAULT(trace_reads_null_origin, DATA,
                "An atomic read of up to 8 bytes from a peer crashes if the origin is null (Open MPI cf585d725c)",
                fetches_one_word(o) && !sends(o) && !o->origin.address, crash)

static int leak_record(Operation *o) { return leak(128), issue(o); }

/* Addition stands for what the network can do itself. */
OPERATION_FAULT(emulated_fetch_leaks, DATA,
                "A fetch-and-op of 4 or 8 bytes leaks 128 bytes unless it adds, multiplies or reads (Open MPI 9b2ed1e87c)",
                fetches_one_word(o) && plain(o) && o->bytes % 4 == 0 && sends(o) &&
                    o->op != MPI_SUM && o->op != MPI_PROD && o->op != MPI_MINLOC &&
                    o->op != MPI_MAXLOC,
                leak_record)
