# As with a message, the side that receives may be the longer one. What is past the data stays as it is.

- name: rma::shorter_origin
  spec: [12.3.1, 12.3.4]
  matrix:
    call: &writes [put, rput, accumulate, raccumulate]
    flavor: &flavors [create, allocate, shared, dynamic]
  quick: [{flavor: [create, allocate]}]
  window: {flavor: $flavor}
  steps:
    - epoch: lock_all
      do:
        - for: {sent: [2, 1, 3]}
          do:
            - $call: {to: [next, self], at: apart, count: 4, origin_count: $sent}

- name: rma::shorter_origin_into_gaps
  spec: [12.3.1, 12.3.4]
  matrix: {call: *writes, flavor: *flavors}
  quick: [{call: put, flavor: [create, allocate]}, {call: accumulate, flavor: allocate}]
  window: {flavor: $flavor}
  steps:
    - epoch: lock_all
      do:
        - for: {sent: [2, 1, 3, 0]}
          do:
            - $call: {to: [next, self], at: apart, layout: {vector: {count: 2, block: 2, stride: 3}}, origin_count: $sent}

- name: rma::longer_result
  spec: [12.3.2, 12.3.4]
  matrix:
    call: [get, rget, get_accumulate, rget_accumulate]
    flavor: [create, allocate, shared, dynamic]
    layout: {plain: null, vector: {vector: {count: 2, block: 1, stride: 3}}}
  quick: [{call: [get, get_accumulate], flavor: [create, allocate]}, {flavor: create, layout: plain}]
  window: {flavor: $flavor, count: 64}
  steps:
    - for: {fetched: [2, 0]}
      do:
        - epoch: lock_all
          do:
            - $call: {from: [next, self], at: apart, count: $fetched, result_layout: $layout, result_count: 4}

- name: rma::shorter_origin_of_a_derived_type
  spec: [12.3.1, 12.3.4]
  matrix:
    call: *writes
    flavor: *flavors
    layout: &senders
      resized: {resized: {extent: 2}}
      vector: {vector: {count: 2, stride: 3}}
      contiguous: {contiguous: {count: 2}}
  quick: [{call: [put, accumulate], flavor: allocate, layout: resized}]
  window: {flavor: $flavor}
  steps:
    - epoch: lock_all
      do:
        - $call: {to: [next, self], at: apart, count: 8, origin_layout: $layout, origin_count: 3}

- name: rma::longer_result_of_a_derived_type
  spec: [12.3.2, 12.3.4]
  matrix:
    call: [get, rget, get_accumulate, rget_accumulate]
    flavor: *flavors
    layout: *senders
  quick: [{call: [get, get_accumulate], flavor: allocate, layout: resized}]
  window: {flavor: $flavor}
  steps:
    - epoch: lock_all
      do:
        - $call: {from: [next, self], at: apart, count: 3, layout: $layout, result_count: 8}

- name: rma::unequal_and_long
  spec: [12.3.1, 12.3.2]
  profile: full
  matrix: {flavor: [create, allocate]}
  window: {flavor: $flavor}
  steps:
    - epoch: fence
      do:
        - put: {to: next, at: apart, count: 40000, origin_count: 30001}
        - accumulate: {to: next, at: apart, count: 40000, origin_count: 30001}
        - get: {from: next, at: apart, count: 30001, result_count: 40000}

# MPI_NO_OP ignores the origin's three arguments, so libraries pass NULL, 0 and MPI_DATATYPE_NULL.
- name: atomic::no_op_without_origin
  spec: 12.3.4
  matrix:
    call: [get_accumulate, rget_accumulate]
    flavor: [create, allocate, shared, dynamic]
  window: {flavor: $flavor}
  steps:
    - epoch: lock_all
      do:
        - for: {count: [1, 5, 3000]}
          do:
            - $call: {from: [next, self], count: $count, op: no_op, no_origin: true}
            - $call: {from: next, count: $count, layout: {vector: {count: 2, stride: 2}}, op: no_op, no_origin: true}

- name: rma::fetch_into_own_window
  spec: 12.3.2
  matrix:
    flavor: [create, allocate, shared, dynamic]
    sync: [fence, pscw]
  window: {flavor: $flavor, count: 5000}
  steps:
    - epoch: $sync
      do:
        - get: {from: next, at: 0, count: 2000, into: {at: 2500}}
        - get: {from: self, at: 1, count: 3, into: {at: 4990}}
    - load: {count: whole}
