/* Derived datatypes that are misread. */
#include "layer.h"

/* Replaces a layout with the same elements side by side. */
static void flatten(MPI_Count *count, MPI_Datatype *type)
{
    MPI_Datatype element = element_type(*type);
    int whole, one;
    PMPI_Type_size(*type, &whole);
    PMPI_Type_size(element, &one);
    *count *= whole / one;
    *type = element;
}

static int flatten_target(Operation *o) { return flatten(&o->count, &o->type), issue(o); }

static int flatten_origin(Operation *o)
{
    return flatten(&o->origin.count, &o->origin.type), issue(o);
}

static int flatten_result(Operation *o)
{
    return flatten(&o->result.count, &o->result.type), issue(o);
}

static int issue_with_type(Operation *o, MPI_Datatype type)
{
    PMPI_Type_commit(&type);
    o->type = type;
    int code = issue(o);
    PMPI_Type_free(&type);
    return code;
}

static int step_by_true_extent(Operation *o)
{
    MPI_Aint lower, extent;
    MPI_Datatype tight;
    PMPI_Type_get_true_extent(o->type, &lower, &extent);
    PMPI_Type_create_resized(o->type, lower, extent, &tight);
    return issue_with_type(o, tight);
}

static int ignore_lower_bound(Operation *o)
{
    MPI_Datatype shifted;
    PMPI_Type_create_hindexed_block(1, (int)o->count, (MPI_Aint[]){-lower_bound_of(o->type)},
                                    o->type, &shifted);
    o->count = 1;
    return issue_with_type(o, shifted);
}

static int clear_gaps(Operation *o)
{
    MPI_Aint lower, span;
    PMPI_Type_get_true_extent(o->result.type, &lower, &span);
    memset((char *)o->result.address + lower, 0, span);
    return issue(o);
}

static bool target_is(const Operation *o, int kind) { return combiner(o->type) == kind; }

OPERATION_FAULT(put_vector_as_contiguous, DATA, "A put ignores the stride of a target vector",
                o->call == PUT && target_is(o, MPI_COMBINER_VECTOR), flatten_target)
OPERATION_FAULT(get_hvector_as_contiguous, DATA, "A get ignores the stride of a target hvector",
                o->call == GET && target_is(o, MPI_COMBINER_HVECTOR), flatten_target)
OPERATION_FAULT(accumulate_indexed_as_contiguous, DATA,
                "An accumulate ignores the displacements of an indexed target",
                o->call == ACCUMULATE && target_is(o, MPI_COMBINER_INDEXED), flatten_target)
OPERATION_FAULT(rput_hindexed_block_as_contiguous, DATA,
                "MPI_Rput ignores the displacements of an hindexed-block target",
                o->call == PUT && o->request && target_is(o, MPI_COMBINER_HINDEXED_BLOCK),
                flatten_target)
OPERATION_FAULT(get_accumulate_subarray_as_contiguous, DATA,
                "A get-accumulate takes a target subarray for contiguous",
                o->call == GET_ACCUMULATE && target_is(o, MPI_COMBINER_SUBARRAY), flatten_target)
OPERATION_FAULT(put_struct_origin_as_contiguous, DATA, "A put takes an origin struct for contiguous",
                o->call == PUT && combiner(o->origin.type) == MPI_COMBINER_STRUCT, flatten_origin)
OPERATION_FAULT(accumulate_origin_layout_ignored, DATA,
                "An accumulate into a predefined type ignores the origin's layout",
                o->call == ACCUMULATE && derived(o->origin.type) && !derived(o->type),
                flatten_origin)
OPERATION_FAULT(result_layout_ignored, DATA, "A get-accumulate ignores the result's layout",
                o->call == GET_ACCUMULATE && derived(o->result.type), flatten_result)
OPERATION_FAULT(dup_loses_layout, DATA, "A duplicated target datatype is taken for contiguous",
                target_is(o, MPI_COMBINER_DUP), flatten_target)
OPERATION_FAULT(deep_nesting_flattened, DATA, "A target nested three deep is taken for contiguous",
                nesting(o->type) >= 3, flatten_target)
OPERATION_FAULT(large_strided_put_flattened, DATA,
                "A put of over 64 KiB ignores the target's layout",
                o->call == PUT && derived(o->type) && o->bytes > 64 * KIB, flatten_target)
OPERATION_FAULT(dynamic_get_layout_ignored, DATA,
                "A get from a dynamic window ignores the target's layout",
                o->call == GET && derived(o->type) && on(o, MPI_WIN_FLAVOR_DYNAMIC), flatten_target)
OPERATION_FAULT(self_put_layout_ignored, DATA, "A put to oneself ignores the target's layout",
                o->call == PUT && derived(o->type) && !remote(o) && o->window->ranks > 1,
                flatten_target)
OPERATION_FAULT(resized_extent_ignored, DATA, "Several of a resized type step by its true extent",
                target_is(o, MPI_COMBINER_RESIZED) && o->count > 1, step_by_true_extent)
OPERATION_FAULT(lower_bound_ignored, DATA, "A get ignores the gap before a target type's data",
                o->call == GET && lower_bound_of(o->type) > 0, ignore_lower_bound)
OPERATION_FAULT(negative_bound_ignored, DATA, "A put moves a target type's negative offsets up to 0",
                o->call == PUT && lower_bound_of(o->type) < 0, ignore_lower_bound)
OPERATION_FAULT(get_clears_gaps, DATA, "A get zeroes the gaps of the origin's layout",
                o->call == GET && o->bytes > 0 && derived(o->result.type), clear_gaps)
