# Calls from several threads of each rank at once.

- name: sync::threads::transfers
  spec: &spec [11.6, 12.3]
  matrix:
    call: [put, get, accumulate, get_accumulate, rput, rget]
    flavor: &flavors [create, allocate, shared, dynamic]
  quick: [{flavor: allocate}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - lock_all
    - threads: 3
      do:
        - repeat: 12
          do:
            - $call: {to: next, at: apart, count: 4}
            - await: all
            - flush: next
    - unlock_all

- name: sync::threads::tickets
  spec: [11.6, 12.7.1]
  matrix:
    flavor: *flavors
  quick: [{flavor: [create, allocate]}]
  window: {flavor: $flavor, type: int64, count: 1, init: 0}
  steps:
    - lock_all
    - threads: 3
      do:
        - repeat: 30
          do:
            - fetch_and_op: {to: 0, op: sum, data: [1], into: ticket}
            - flush: 0
            - accumulate: {to: 0, op: sum, data: [1]}
    - unlock_all
    - expect: {ticket: distinct}

- name: sync::threads::one_fence_epoch
  spec: *spec
  matrix:
    flavor: *flavors
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: fence
      do:
        - threads: 3
          do:
            - for: {turn: [1..8], call: [put, get, accumulate]}
              do:
                - $call: {to: next, at: apart, count: $turn}
