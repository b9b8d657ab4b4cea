# Mutual exclusion that programs build from atomic calls: the standard's mutex, linked list and
# Peterson's algorithm, and the ticket and queue locks of libraries. The ranks contend freely.

# No update of the counters is lost, and no rank sees one of them ahead of the other.
- name: usage::mutex::counters
  spec: [12.7.1, 12.8]
  matrix:
    with: [swap, ticket, queue, list]
    flavor: &flavors [create, allocate, shared, dynamic]
  quick: [{flavor: [create, allocate]}, {with: [queue, list]}]
  windows:
    data: &data {flavor: $flavor, type: int64, init: 5, count: 8}
    mutex: &mutex {flavor: $flavor, init: 0}
  steps: &turns
    - lock_all
    - {window: mutex, lock_all: {}}
    - repeat: 12
      do:
        - {window: mutex, enter: {with: $with}}
        - get: {from: 0, count: 2, into: first}
        - get: {from: last, at: 4, count: 2, into: second}
        - flush_all
        - add: {first: 1, second: 3}
        - put: {to: 0, data: first}
        - put: {to: last, at: 4, data: second}
        - flush_all
        - leave
    - {window: mutex, unlock_all: {}}
    - unlock_all

- name: usage::mutex::of_two_ranks
  spec: [12.7.1, 12.8]
  ranks: 2
  matrix: {with: [peterson], flavor: *flavors}
  windows: {data: *data, mutex: *mutex}
  steps: *turns

# Inside it, calls need not be atomic with each other, so their operations may differ.
- name: usage::mutex::mixed_updates
  spec: [12.7.1, 12.8]
  matrix:
    with: [swap, queue]
    flavor: [create, allocate]
  windows:
    data: {flavor: $flavor, type: uint32, init: 1, count: 4}
    mutex: *mutex
  steps:
    - lock_all
    - {window: mutex, lock_all: {}}
    - for: {op: [sum, bxor, max, replace], turn: [1, 2]}
      do:
        - {window: mutex, enter: {with: $with}}
        - rget_accumulate: {to: last, count: 4, op: $op}
        - await: all
        - flush: last
        - leave
    - {window: mutex, unlock_all: {}}
    - unlock_all
