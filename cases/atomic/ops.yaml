# Every pair of operation and type that the standard defines, in each accumulate call.

- name: atomic::ops
  spec: &spec [6.9.2, 12.3.4]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    op: &ops [sum, prod, max, min, land, lor, lxor, band, bor, bxor, replace]
    type: &types [c_integers, c_floats, c_complex, byte, bool, aint, offset, count]
  exclude: &undefined
    - {type: byte, op: [sum, prod, max, min, land, lor, lxor]}
    - {type: bool, op: [sum, prod, max, min, band, bor, bxor]}
    - {type: [aint, offset, count], op: [land, lor, lxor]}
  quick: [{flavor: create}, {type: [int, uint64, double]}]
  window: {flavor: $flavor, type: $type}
  steps: &every_call
    - epoch: lock_all
      do:
        # One element may go to hardware, and long runs to vector code with a scalar tail.
        - for: {call: [accumulate, get_accumulate], count: [1, 1, 2, 7, 67]}
          do:
            - $call: {to: next, at: apart, count: $count, op: $op}
        - repeat: 10
          do:
            - fetch_and_op: {to: next, at: apart, op: $op}

# An MPI that cuts a long call up may be left with pieces that are short enough for the hardware.
- name: atomic::ops_with_a_short_end
  spec: *spec
  matrix: &in_pieces
    flavor: *flavors
    op: *ops
    type: [uint32, uint64, c_float_complex]
  exclude: &not_on_complex [{type: c_float_complex, op: [max, min, land, lor, lxor, band, bor, bxor]}]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: $type}
  steps:
    - epoch: lock_all
      do:
        - for: {call: [accumulate, get_accumulate], count: [1025, 2079, 8197]}
          do:
            - $call: {to: next, at: apart, count: $count, op: $op}

- name: atomic::ops_from_short_runs
  spec: *spec
  matrix: *in_pieces
  exclude: *not_on_complex
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: $type}
  steps:
    - epoch: lock_all
      do:
        - for: {call: [accumulate, get_accumulate], block: [1, 8]}
          do:
            - $call:
                {to: next, at: apart, count: 128, op: $op,
                 origin_layout: {vector: {count: 2, block: $block, stride: 11}}}

- name: atomic::foreign_ops
  spec: *spec
  matrix:
    flavor: [create, allocate]
    op: [sum, prod, max, min, land, lor, lxor, band, bor, bxor, maxloc, minloc, replace]
    type: [foreign_types]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: $type}
  steps: *every_call

# Four of the pairs have padding, which an MPI must step over.
- name: atomic::pair_ops
  spec: [6.9.4, 12.3.4]
  matrix:
    flavor: [create, allocate]
    op: [maxloc, minloc, replace]
    type: [c_pairs]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: $type}
  steps: *every_call

- name: atomic::replace_text
  spec: 12.3.4
  matrix:
    op: [replace]
    type: [char, wchar]
  window: {flavor: create, type: $type}
  steps: *every_call

- name: atomic::request_ops
  spec: [6.9.2, 12.3.5]
  matrix:
    call: [raccumulate, rget_accumulate]
    flavor: [create, allocate]
    op: *ops
    type: *types
  exclude: *undefined
  quick: [{flavor: create, type: [int8, int, uint64, double, c_float_complex, bool]}]
  window: {flavor: $flavor, type: $type}
  steps: &requests
    - epoch: lock_all
      do:
        - for: {count: [1, 35]}
          do:
            - $call: {to: next, at: apart, count: $count, op: $op}

- name: atomic::request_pair_ops
  spec: [6.9.4, 12.3.5]
  matrix:
    call: [raccumulate, rget_accumulate]
    op: [maxloc, minloc]
    type: [2int, float_int]
  window: {flavor: create, type: $type}
  steps: *requests

- name: atomic::ops_in_epochs
  spec: *spec
  matrix:
    flavor: *flavors
    op: *ops
    sync: [fence, pscw, lock, lock_exclusive]
  quick: [{flavor: allocate}]
  window: {flavor: $flavor, type: int32}
  steps:
    - epoch: $sync
      do:
        - for: {call: [accumulate, get_accumulate]}
          do:
            - $call: {to: each, at: apart, count: 19, op: $op}
        - repeat: 4
          do:
            - fetch_and_op: {to: each, at: apart, op: $op}

- name: atomic::long_ops
  spec: *spec
  matrix:
    flavor: [create, allocate]
    op: *ops
    type: [int8, int64, float]
  exclude: [{type: float, op: [land, lor, lxor, band, bor, bxor]}]
  quick: [{flavor: create, type: int64}]
  window: {flavor: $flavor, type: $type}
  steps:
    - epoch: fence
      do:
        - {by: 0, accumulate: {to: next, at: apart, count: 8301, op: $op}}
        - {by: 0, get_accumulate: {to: next, at: apart, count: 1101, op: $op}}

- name: atomic::large_count_ops
  spec: *spec
  matrix:
    op: *ops
  window: {flavor: create, type: int32}
  steps:
    - epoch: fence
      do:
        - accumulate: {to: next, at: apart, count: 19, op: $op, large: true}
        - get_accumulate: {to: next, at: apart, count: 19, op: $op, large: true}

- name: atomic::no_op
  spec: 12.3.4
  matrix:
    flavor: *flavors
    type: [c_types]
  quick: [{flavor: create}, {type: int}]
  window: {flavor: $flavor, type: $type}
  steps:
    - epoch: lock_all
      do:
        - for: {count: [1, 2, 67]}
          do:
            - get_accumulate: {to: each, at: apart, count: $count, op: no_op}
        - repeat: 3
          do:
            - fetch_and_op: {to: each, at: apart, op: no_op}

- name: atomic::no_op_ignores_origin
  spec: 12.3.4
  needs: mpi-3.1
  matrix:
    call: [get_accumulate, rget_accumulate, fetch_and_op]
    flavor: *flavors
  window: {flavor: $flavor, type: int32}
  steps:
    - epoch: lock
      do:
        - $call: {to: each, at: apart, op: no_op, data: null}
        - $call: {to: each, at: apart, op: no_op, data: [77]}

- name: atomic::long_no_op
  spec: 12.3.4
  matrix:
    call: [get_accumulate, rget_accumulate]
    flavor: [create, allocate]
  window: {flavor: $flavor, type: int64}
  steps:
    - epoch: lock
      do:
        - {by: 0, $call: {to: next, count: 8301, op: no_op}}

# With MPI_NO_OP the origin is ignored, whatever the other two datatypes are.
- name: atomic::no_op_with_layouts
  spec: [12.3.4, 12.3.5]
  needs: mpi-3.1
  matrix:
    call: [get_accumulate, rget_accumulate]
  window: {flavor: allocate, type: double}
  steps:
    - epoch: lock_all
      do:
        - $call:
            to: next
            op: no_op
            data: null
            layout: {vector: {count: 3, block: 2, stride: 5}}
            result_layout: {vector: {count: 3, block: 2, stride: 4}}
