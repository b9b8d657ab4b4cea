# Every rank has a size and a unit of its own, and is called by every other.

- name: rma::uneven::all_to_all
  spec: &spec [12.2.1, 12.3]
  matrix:
    flavor: [create, allocate, shared]
    comm: [world, reversed, rotated]
    shape: {rising: [96, 120, 1200, 144], falling: [1200, 144, 120, 96]}
  quick: [{comm: rotated, shape: rising}, {comm: world, shape: falling}]
  window: {flavor: $flavor, comm: $comm, type: uint32, count: $shape, disp_unit: [8, 1, 12, 4],
           pad: false}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op, rput, rget, raccumulate,
                   rget_accumulate]}
      do:
        - epoch: lock_all
          do:
            - {by: 0, $call: {to: each, at: last}}
            - {by: last, $call: {to: each, at: 6}}
    - for: {sync: [fence, pscw], call: [put, get, accumulate]}
      do:
        - epoch: $sync
          do:
            - {by: last,
               $call: {to: each, at: last, layout: {vector: {count: 2, block: 2, stride: 4}}}}

# Ranks that have no memory stand before, between and after those that have.
- name: rma::uneven::empty_ranks
  spec: *spec
  matrix:
    flavor: [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock_all]
  quick: [{sync: lock_all}, {flavor: allocate}]
  ranks: 4
  windows:
    ends: {flavor: $flavor, count: [24, 0, 0, 40], pad: false}
    middle: {flavor: $flavor, count: [0, 40, 24, 0], pad: false}
  steps:
    - for: {call: [put, get, accumulate]}
      do:
        - epoch: $sync
          do:
            - {window: ends, $call: {to: [0, 3], at: apart, count: 3}}
            - {window: middle, $call: {to: [2, 1], at: apart, count: 3}}
            - {window: middle, $call: {to: 0, count: 0}}

- name: rma::uneven::shared_query
  spec: 12.2.3
  matrix:
    flavor: [shared]
    count: {two_empty: [0, 0, 9, 5], only_last: [0, 0, 0, 7], only_first: [7, 0, 0, 0],
            holes: [3, 0, 4099, 0]}
    hint: {contiguous: {}, apart: {alloc_shared_noncontig: "true"}}
  ranks: 4
  window: {flavor: $flavor, comm: rotated, type: byte, count: $count, disp_unit: [2, 8, 1, 4],
           info: $hint}
  steps:
    - shared_query: [all, proc_null]

# The target is no neighbour, and the ranks that take no part are told nothing.
- name: rma::uneven::every_pair
  spec: [12.3, 12.5]
  matrix:
    flavor: [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock_exclusive, flush, flush_all, flush_local_all]
  quick: [{flavor: create}, {sync: flush}]
  ranks: ">=3"
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {origin: [0, 1, last], target: [0, 1, 2, last]}
      do:
        - epoch: $sync
          do:
            - {by: $origin, for: {call: [put, get, fetch_and_op]},
               do: [$call: {to: $target, at: apart}]}
        # A post that comes early has a case of its own.
        - barrier

# A call that moves nothing needs no memory at its target.
- name: rma::uneven::nothing_to_nowhere
  spec: *spec
  matrix:
    flavor: [create, allocate, shared, dynamic]
    count: {all_empty: 0, one_empty: [0, 4]}
  window: {flavor: $flavor, count: $count, pad: false}
  steps:
    - for: {sync: [fence, pscw, lock_exclusive, flush_all]}
      do:
        - epoch: $sync
          do:
            - for: {call: [put, get, accumulate, get_accumulate]}
              do:
                - $call: {to: 0, count: 0}
                - $call: {to: proc_null, at: 100, layout: {vector: {count: 2, stride: 3}}}

# The unit is that of the window, whatever the type of the call.
- name: rma::uneven::types_share_a_window
  spec: *spec
  matrix:
    flavor: [create, allocate, shared]
    unit: [1, 8]
  window: {flavor: $flavor, type: byte, count: 1024, disp_unit: $unit, init: 0}
  steps:
    - epoch: lock_all
      do:
        - for: {type: [int8, int64, int16, double, uint32]}
          do:
            - for: {call: [put, accumulate, get_accumulate]}
              do: [{by: 0, $call: {to: next, at: apart, type: $type, data: [1, 2, 3]}}]
            - {by: 0, fetch_and_op: {to: next, at: apart, type: $type, data: [4]}}
        - for: {type: [int8, int32, int16]}
          do: [{by: 0,
                compare_and_swap: {to: next, at: apart, type: $type, compare: [0], data: [5]}}]

# The base of a created window is anywhere in a page, and so is the end.
- name: rma::uneven::shifted_base
  spec: *spec
  matrix:
    flavor: [create, dynamic]
    offset: [1, 1023]
  window: {flavor: $flavor, type: int32, count: [1030, 7], offset: $offset}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op, rput, rget]}
      do:
        - {epoch: lock, do: [$call: {to: next, at: 0}, $call: {to: next, at: last}]}

# Tables with an entry for each rank end at an odd place.
- name: rma::uneven::three_ranks
  spec: [12.2, 12.5]
  matrix: {flavor: [create, allocate, shared, dynamic]}
  ranks: 3
  window: {flavor: $flavor}
  steps:
    - for: {sync: [fence, pscw, lock, lock_all]}
      do:
        - epoch: $sync
          do: [put: {to: next, at: apart}, get_accumulate: {to: prev, at: apart}]

# A window then has another place in each rank's table.
- name: rma::uneven::ranks_hold_other_windows
  spec: 12.2
  matrix: {flavor: [create, allocate, shared, dynamic]}
  ranks: 2
  windows:
    other: {flavor: allocate}
    alone: {flavor: allocate, comm: self}
    late: {flavor: $flavor}
  steps:
    - {window: other, by: 0, repeat: 1, do: [{window: alone, hold: {windows: 3}}]}
    - {window: late, create: {}}
    - for: {sync: [fence, lock]}
      do:
        - {window: late, epoch: $sync,
           do: [put: {to: next, at: apart}, get_accumulate: {to: next, at: apart}]}

# Short calls may take a way of their own for each pair of ranks. One origin at a time tries each.
- name: rma::uneven::short_calls_between_all
  spec: *spec
  matrix:
    flavor: [create, allocate, shared, dynamic]
    call: [put, get, accumulate]
    sync: [fence, pscw, lock_all]
  quick: [{flavor: create, sync: fence}]
  ranks: ">=4"
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {origin: [0, 1, 2, last], count: [1, 2]}
      do:
        - epoch: $sync
          do:
            - {by: $origin, $call: {to: [0, 1, 2, last], at: apart, count: $count}}
