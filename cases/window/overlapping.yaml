# Windows over the same memory. An update reaches the other window once its owner has synchronized
# first the one and then the other.

- name: window::overlapping::fences
  spec: 12.7
  matrix:
    lower: &lower [create, allocate, shared, dynamic]
    upper: &upper [create, dynamic]
  windows: &windows
    lower: {flavor: $lower, type: int64, count: 3000}
    upper: {flavor: $upper, type: int64, over: lower, offset: 3, count: 2990}
  steps:
    - for: {count: [1, 5, 2900]}
      do:
        - {window: lower, epoch: fence, do: [put: {to: next, at: 2, count: $count}]}
        - {window: upper, epoch: fence, do: [get: {from: prev, count: $count}]}
        - {window: upper, epoch: fence, do: [accumulate: {to: each, at: 1, count: $count}]}
        - {window: lower, epoch: fence, do: [get_accumulate: {to: next, at: 3, count: $count}]}

# Both are locked throughout, as by two libraries that are given one array.
- name: window::overlapping::syncs
  spec: [12.5.4, 12.7]
  matrix: {lower: *lower, upper: *upper}
  windows: *windows
  steps:
    - {window: lower, lock_all: {}}
    - {window: upper, lock_all: {}}
    - for: {count: [1, 2900]}
      do:
        - {window: upper, put: {to: next, count: $count}}
        - {window: upper, flush: next}
        - barrier
        - {window: upper, sync: {}}
        - {window: lower, sync: {}}
        - barrier
        - {window: lower, fetch_and_op: {to: prev, at: 3}}
        - {window: lower, flush: prev}
        - barrier
        - {window: lower, sync: {}}
        - {window: lower, store: {at: 4}}
        - {window: upper, sync: {}}
        - barrier
        - {window: upper, get: {from: each, count: 8}}
        - {window: upper, flush_all: {}}
        - barrier
    - {window: upper, unlock_all: {}}
    - {window: lower, unlock_all: {}}

# Freeing one must not take the memory's registration from the other.
- name: window::overlapping::one_is_freed
  spec: [12.2.1, 12.2.5]
  matrix: {lower: *lower, upper: *upper}
  windows:
    lower: {flavor: $lower, count: 5000}
    first: {flavor: $upper, over: lower}
    second: {flavor: $upper, over: lower, offset: 1024, count: 2048, comm: reversed}
  steps:
    - repeat: 2
      do:
        - {window: first, create: {}}
        - {window: first, epoch: fence, do: [put: {to: next, count: 5000}]}
        - {window: first, free: {}}
        - {window: second, epoch: fence, do: [accumulate: {to: next, count: 2048}]}
        - {window: lower, epoch: fence, do: [get: {from: next, count: 5000}]}
    - {window: second, free: {}}
    - {window: lower, epoch: fence, do: [put: {to: prev, at: 1000, count: 3000}]}

# Loads and stores within a host, and calls between hosts, on one piece of memory.
- name: window::overlapping::shared_within_a_host
  spec: [12.2.3, 12.7]
  matrix: {upper: *upper}
  needs: unified
  windows:
    host: {flavor: shared, count: 64}
    world: {flavor: $upper, over: host}
  steps:
    - {window: host, fence: {}}
    - {window: host, store: {to: next, count: 64}}
    - {window: host, fence: {}}
    - {window: world, epoch: fence, do: [get: {from: each, count: 32}, put: {to: next, at: 32, count: 32}]}
    - {window: host, fence: {}}
    - {window: host, load: {from: prev, count: 64}}
    - {window: host, fence: {}}
