# Every call on every type, window, target and kind of epoch, at small sizes.

- name: rma::put_get
  spec: [12.3.1, 12.3.2]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    comm: &comms [self, world]
    type: [c_types]
  quick:
    - {flavor: create, comm: world}
    - {type: [byte, int, double]}
  window: {flavor: $flavor, comm: $comm, type: $type}
  steps: &put_then_get
    - for: {call: [put, get]}
      do:
        - epoch: fence
          do:
            - for: {count: [1..9]}
              do:
                - $call: {to: each, at: apart, count: $count}

- name: rma::put_get_foreign
  spec: [12.3.1, 12.3.2]
  matrix:
    type: [foreign_types]
  window: {flavor: create, type: $type}
  steps: *put_then_get

- name: rma::accumulate
  spec: 12.3.4
  matrix:
    flavor: *flavors
    comm: *comms
    op: [sum, prod, max, min]
    type: [c_integers, c_floats]
  quick: [{type: [int, double]}]
  window: {flavor: $flavor, comm: $comm, type: $type}
  steps:
    - epoch: fence
      do:
        - for: {count: [1..9]}
          do:
            - accumulate: {to: each, at: apart, count: $count, op: $op}

- name: rma::calls
  spec: [12.3.1, 12.3.2, 12.3.4, 12.5]
  matrix:
    flavor: *flavors
    sync: [fence, fence_asserted, pscw, pscw_test, pscw_nocheck, lock, lock_exclusive, lock_nocheck,
           lock_all, lock_all_nocheck, flush, flush_all, flush_local, flush_local_all]
  window: {flavor: $flavor, type: uint32}
  steps:
    # One call to an epoch, so that no other call's completion can cover for it.
    - for: {call: [put, get, accumulate, get_accumulate]}
      do: &small_and_medium
        - epoch: $sync
          do:
            - for: {count: [1, 2, 7, 300]}
              do:
                - $call: {to: each, at: apart, count: $count}
    - epoch: $sync
      do:
        - fetch_and_op: {to: each, at: apart, op: sum}
        - fetch_and_op: {to: each, at: apart, op: sum}
    # An MPI may fold lock, operation and unlock into one message.
    - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op]}
      do: &lone
        - epoch: $sync
          do:
            - $call: {to: next, at: 1}

- name: rma::requests
  spec: 12.3.5
  matrix:
    call: &requests [rput, rget, raccumulate, rget_accumulate]
    flavor: *flavors
    sync: [lock, lock_exclusive, lock_all, flush, flush_all, flush_local, flush_local_all]
  quick:
    - {sync: [lock, lock_all, flush]}
    - {flavor: create}
  window: {flavor: $flavor, type: uint32}
  steps:
    - {repeat: 1, do: *small_and_medium}
    - {repeat: 1, do: *lone}

- name: rma::request_types
  spec: 12.3.5
  matrix:
    call: [rput, rget]
    type: [c_types]
  quick: [{type: [byte, char, short, int64, float, double, long_double, c_double_complex]}]
  window: {flavor: create, type: $type}
  steps:
    - epoch: lock_all
      do:
        - for: {count: [1, 2, 9]}
          do:
            - $call: {to: each, at: apart, count: $count}

- name: rma::large_count
  spec: [12.3.1, 12.3.2, 12.3.4, 12.3.5]
  matrix:
    call: [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]
    flavor: *flavors
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: uint16}
  steps:
    - epoch: lock_all
      do:
        - for: {count: [1, 9, 300]}
          do:
            - $call: {to: each, at: apart, count: $count, large: true}
        - $call: {to: next, at: apart, layout: {vector: {count: 3, block: 2, stride: 4}}, large: true}
        - $call: {to: next, at: apart, count: 6, large: true,
                  origin_layout: {vector: {count: 3, block: 2, stride: 4}}}
        - {by: 0, $call: {to: next, at: apart, count: 65539, large: true}}

- name: rma::communicators
  spec: [12.2.1, 12.3]
  matrix:
    flavor: *flavors
    comm: [self, dup, reversed, rotated, pairs, parity]
    sync: [fence, pscw, lock, lock_all]
  quick:
    - {comm: reversed}
    - {comm: [self, dup, parity], flavor: [create, allocate]}
    - {sync: fence}
  window: {flavor: $flavor, comm: $comm, type: uint32}
  steps:
    - epoch: $sync
      do:
        - for: {call: [put, get, accumulate, get_accumulate]}
          do:
            - $call: {to: next, at: apart, count: 3}
        - fetch_and_op: {to: next, at: apart, op: sum}
    # A post that comes early has a case of its own.
    - barrier
    # One origin and one target, so that a mix-up of ranks cannot cancel out.
    - epoch: $sync
      do:
        - {by: 0, put: {to: last, at: apart, count: 3}}
        - {by: 0, get: {from: last, at: apart, count: 3}}

- name: rma::request_communicators
  spec: 12.3.5
  matrix:
    call: *requests
    comm: [self, reversed, parity]
  window: {flavor: allocate, comm: $comm, type: uint32}
  steps:
    - epoch: lock
      do:
        - $call: {to: next, at: 1, count: 3}

- name: rma::window_as_origin
  spec: [12.3.1, 12.7]
  matrix:
    flavor: *flavors
    sync: [fence, pscw]
  window: {flavor: $flavor, type: uint32, count: 64}
  steps:
    - epoch: $sync
      do:
        - put: {to: next, at: 20, count: 9, data: {at: 0}}
        - accumulate: {to: self, at: 40, count: 9, data: {at: 10}, op: bxor}

- name: rma::many_operations
  spec: 12.3
  matrix:
    call: [put, get, accumulate, fetch_and_op, rput, rget]
    flavor: *flavors
    sync: [fence, pscw, lock_all]
  exclude: [{call: [rput, rget], sync: [fence, pscw]}]
  quick: [{flavor: allocate, sync: lock_all}, {flavor: create, sync: fence, call: put}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: $sync
      do:
        - repeat: 1100
          do:
            - {by: 0, $call: {to: next, at: apart}}

- name: rma::very_many_operations
  spec: 12.3
  profile: full
  matrix:
    call: [put, get, accumulate]
    sync: [fence, lock_all]
  window: {flavor: create, type: uint32}
  steps:
    - epoch: $sync
      do:
        - repeat: 10100
          do:
            - {by: 0, $call: {to: next, at: apart}}
