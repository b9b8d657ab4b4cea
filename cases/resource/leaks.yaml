# A loop that completes all it starts needs no more memory as it goes on. The standard does not say so,
# so a failure here is a defect and no violation.

- name: resource::steady_calls
  spec: 12.3
  ranks: 2
  matrix:
    call: [put, get, accumulate, get_accumulate]
    flavor: [create, allocate, shared, dynamic]
    layout:
      plain: {to: next, count: 4}
      vector: {to: next, count: 2, layout: {vector: {count: 2, stride: 2}}}
  quick: [{flavor: [create, allocate]}]
  window: {flavor: $flavor}
  steps:
    - lock_all
    - soak: 400
      do:
        - $call: $layout
        - flush: next
    - unlock_all

# Several calls are under way at once, so each has a record of its own.
- name: resource::steady_batches
  spec: [12.3, 12.5]
  ranks: 2
  matrix:
    sync: [fence, pscw, lock, flush_all, flush_local]
    flavor: [create, allocate, dynamic]
  quick: [{flavor: create, sync: [fence, flush_all]}]
  window: {flavor: $flavor}
  steps:
    - soak: 60
      do:
        - epoch: $sync
          do:
            - for: {call: [put, get, accumulate, get_accumulate], to: [next, self]}
              do: [{repeat: 2, do: [$call: {to: $to, at: apart, count: 3}]}]

- name: resource::steady_long_calls
  spec: 12.3
  ranks: 2
  matrix:
    call: [put, get, accumulate, get_accumulate]
    flavor: [create, allocate]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: int64, init: 1}
  steps:
    - lock_all
    - soak: 134
      do:
        - {by: 0, $call: {to: 1, count: 2100, origin_layout: {vector: {count: 3, block: 700, stride: 701}}}}
        - flush: 1
    - unlock_all

- name: resource::steady_single_elements
  spec: 12.3.4
  ranks: 2
  matrix:
    call: [fetch_and_op, compare_and_swap]
    flavor: [create, allocate]
  window: {flavor: $flavor}
  steps:
    - lock_all
    - soak: 200
      do:
        - $call: {to: next}
        - flush: next
    - unlock_all

- name: resource::steady_operations
  spec: 12.3.4
  ranks: 2
  matrix: {flavor: [create, allocate]}
  window: {flavor: $flavor, type: int64, init: 1}
  steps:
    - lock_all
    - soak: 200
      do:
        - for: {op: [replace, min, bxor, no_op]}
          do: [{by: 0, fetch_and_op: {to: 1, op: $op, data: [1]}}, flush: 1]
    - unlock_all

- name: resource::steady_requests
  spec: 12.3.5
  ranks: 2
  matrix:
    call: [rput, rget, raccumulate, rget_accumulate]
    flavor: [create, allocate]
  window: {flavor: $flavor}
  steps:
    - lock_all
    - soak: 400
      do:
        - $call: {to: next, count: 4}
        - await: all
        - flush: next
    - unlock_all

- name: resource::steady_epochs
  spec: 12.5
  ranks: 2
  matrix:
    sync: [fence, pscw, pscw_test, lock, lock_exclusive, lock_all]
    flavor: [create, allocate]
  window: {flavor: $flavor}
  steps:
    - soak: 100
      do:
        - epoch: $sync
          do:
            - put: {to: next}

- name: resource::steady_windows
  spec: 12.2.5
  ranks: 2
  matrix: {flavor: [create, allocate, shared, dynamic]}
  window: {flavor: $flavor, info: {accumulate_ordering: none}}
  steps:
    - soak: 24
      do:
        - create
        - epoch: fence
          do:
            - put: {to: next}
        - free

# A window of one rank, or an empty one, often takes a short cut.
- name: resource::steady_windows_of_other_shapes
  spec: 12.2.5
  ranks: 2
  matrix:
    flavor: [create, allocate, shared]
    comm: [self, reversed]
    count: {large: 3000, one_empty: [0, 3000], empty: 0}
  exclude: [{comm: self, count: one_empty}]
  quick: [{comm: self, count: large}, {flavor: allocate, count: one_empty}]
  window: {flavor: $flavor, comm: $comm, count: $count, pad: false}
  steps:
    - {soak: 24, do: [create, free]}

# Whatever a window has come by in its life goes with it.
- name: resource::steady_windows_that_change
  spec: [12.2.5, 12.2.7]
  ranks: 2
  matrix:
    flavor: [create, allocate, shared, dynamic]
    life:
      passive: [{for: {sync: [lock, lock_all]}, do: [{epoch: $sync, do: [get: {from: next}]}]}]
      active: [set_info: {no_locks: "true"}, {epoch: pscw, do: [get: {from: next}]}]
  quick: [{flavor: create, life: passive}, {flavor: allocate, life: active}]
  window: {flavor: $flavor}
  steps:
    - soak: 24
      do:
        - create
        - set_name: changing
        - set_errhandler: custom
        - attrs: group
        - {repeat: 1, do: $life}
        - set_info: {accumulate_ordering: none, accumulate_ops: same_op}
        - free

- name: resource::steady_bookkeeping
  spec: [12.2.4, 12.2.6, 12.2.7]
  ranks: 2
  matrix:
    calls:
      attach: [attach: {count: 4}, detach: {}]
      info: [set_info: {no_locks: "false"}, get_info: no_locks]
      queries: [attrs: [group, errhandler], set_name: steady, set_errhandler: custom]
  window: {flavor: dynamic, count: 4}
  steps:
    - {soak: 200, do: $calls}
