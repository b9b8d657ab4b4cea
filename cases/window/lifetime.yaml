# Several windows at once, and what freeing one guarantees.

- name: window::several
  spec: [12.2, 12.5]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock, lock_all]
  windows:
    a: {flavor: $flavor, type: int32}
    b: {flavor: $flavor, type: double}
    c: {flavor: create, type: int8}
    d: {flavor: allocate, type: int64, comm: reversed}
  steps:
    - epoch: $sync
      do:
        - for: {call: [put, get, accumulate], window: [a, b, c, d]}
          do:
            - {window: $window, $call: {to: next, at: apart, count: 5}}

- name: window::independent_epochs
  spec: 12.5
  matrix:
    flavor: *flavors
  windows:
    fenced: {flavor: $flavor, count: 8}
    locked: {flavor: $flavor, count: 8}
    posted: {flavor: $flavor, count: 8}
  steps:
    - {window: fenced, fence: {}}
    - {window: locked, lock: {rank: next, mode: exclusive}}
    - {window: posted, post: {group: prev}}
    - {window: posted, start: {group: next}}
    - for: {window: [fenced, locked, posted]}
      do:
        - {window: $window, put: {to: next, count: 3}}
        - {window: $window, get: {from: next, at: 4, count: 3}}
    - {window: posted, complete: {}}
    - {window: posted, wait: {}}
    - {window: posted, load: {count: 3}}
    - {window: locked, unlock: next}
    - {window: fenced, fence: {}}
    - {window: fenced, load: {count: 3}}

- name: window::locks_are_separate
  spec: 12.5.3
  matrix:
    flavor: *flavors
  windows:
    a: {flavor: $flavor, count: 4}
    b: {flavor: $flavor, count: 4}
  steps:
    - for: {window: [a, b]}
      do:
        - {window: $window, lock: {rank: 0, mode: exclusive}}
        - {window: $window, accumulate: {to: 0, count: 4, op: bxor}}
        - {window: $window, flush: 0}
    - {window: b, unlock: 0}
    - {window: a, unlock: 0}

- name: window::many
  spec: 12.2
  matrix:
    flavor: *flavors
  quick: [{flavor: [create, allocate]}]
  windows: {w0: &w {flavor: $flavor, count: 4}, w1: *w, w2: *w, w3: *w, w4: *w, w5: *w, w6: *w,
            w7: *w, w8: *w, w9: *w, w10: *w, w11: *w, w12: *w, w13: *w, w14: *w, w15: *w, w16: *w,
            w17: *w, w18: *w, w19: *w, w20: *w, w21: *w, w22: *w, w23: *w, w24: *w, w25: *w,
            w26: *w, w27: *w, w28: *w, w29: *w, w30: *w, w31: *w, w32: *w, w33: *w}
  steps:
    - epoch: fence
      do:
        - for: {window: [w0, w1, w2, w3, w4, w7, w8, w15, w16, w17, w31, w32, w33]}
          do:
            - {window: $window, put: {to: next, count: 3}}

- name: window::freed_out_of_order
  spec: 12.2.5
  matrix:
    flavor: *flavors
  windows:
    a: {flavor: $flavor, count: 8}
    b: {flavor: $flavor, type: int16, count: 24}
    c: {flavor: $flavor, type: int64, count: 16}
  steps:
    - {window: a, create: {}}
    - {window: b, create: {}}
    - {window: a, set_name: gone}
    - {window: a, set_attr: {key: 1, value: 5}}
    - {window: a, free: {}}
    - {window: c, create: {}}
    - {window: c, get_attr: 1}
    - epoch: fence
      do:
        - {window: b, put: {to: next, at: 3, count: 20}}
        - {window: c, put: {to: next, at: 3, count: 12}}
    - {window: b, free: {}}
    - epoch: lock
      do:
        - {window: c, get: {from: next, count: 16}}
    - {window: c, free: {}}

- name: window::outlives_its_communicator
  spec: [7.4.3, 12.2.1]
  matrix:
    flavor: *flavors
    comm: [dup, reversed]
  window: {flavor: $flavor, comm: $comm}
  steps:
    - free_comm
    - attrs: [group]
    - for: {sync: [fence, pscw, lock]}
      do:
        - epoch: $sync
          do:
            - put: {to: next, count: 5}

# Only MPI_Win_free keeps the target from leaving before the origin has had its turn.
- name: window::free_waits_for_locks
  spec: 12.2.5
  matrix:
    flavor: [create]
  ranks: 2
  window: {flavor: $flavor, count: 8}
  steps:
    - create
    - {by: 0, pause: 2000}
    - {by: 0, lock: {rank: 1, mode: exclusive}}
    - {by: 0, put: {to: 1, count: 8}}
    - {by: 0, unlock: 1}
    - free
    - load: {count: 8}

- name: window::memory
  spec: [12.2.1, 12.2.4]
  matrix:
    flavor: [create, dynamic]
    memory: [alloc_mem, malloc]
    offset: [0, 1, 3]
  window: {flavor: $flavor, type: uint8, memory: $memory, offset: $offset}
  steps:
    - for: {sync: [fence, pscw]}
      do:
        - epoch: $sync
          do:
            - for: {count: [7, 4099], call: [put, get, accumulate]}
              do:
                - $call: {to: next, at: apart, count: $count}
