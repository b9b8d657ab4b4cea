# What locks exclude, and what they allow.

- name: sync::lock_counter
  spec: 12.5.3
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    target: [0, last]
  window: {flavor: $flavor, type: int64, count: 1, init: 0}
  steps:
    - repeat: 20
      do:
        - barrier
        - lock: {rank: $target, mode: exclusive}
        - get: {from: $target, into: counter}
        - flush: $target
        - add: {counter: 1}
        - put: {to: $target, data: counter}
        - unlock: $target

# Rank 0 holds the lock for a while, and rank 1 must not get in before it has let go.
- name: sync::exclusive_lock_keeps_out
  spec: 12.5.3
  matrix:
    flavor: *flavors
    other:
      exclusive:
        - lock: {rank: $target, mode: exclusive}
        - get: {from: $target, count: 4}
        - unlock: $target
      shared: [lock: {rank: $target}, get: {from: $target, count: 4}, unlock: $target]
      lock_all: [lock_all, get: {from: $target, count: 4}, unlock_all]
  ranks: 2
  window: &window {flavor: $flavor, type: uint32, count: 16}
  steps:
    - for: {target: [0, 1]}
      do:
        - {by: 0, lock: {rank: $target, mode: exclusive}}
        - {by: 0, put: {to: $target, count: 4}}
        - {by: 0, flush: $target}
        - barrier
        - {by: 0, pause: 400}
        - {by: 0, put: {to: $target, count: 4}}
        - {by: 0, unlock: $target}
        - {by: 1, repeat: 1, do: $other}
        - barrier

- name: sync::shared_lock_keeps_out_exclusive
  spec: 12.5.3
  matrix:
    flavor: *flavors
  ranks: 2
  window: *window
  steps:
    - for: {target: [0, 1]}
      do:
        - {by: 0, lock: {rank: $target}}
        - repeat: 1
          do: &read_twice
            - {by: 0, get: {from: $target, count: 4}}
            - {by: 0, flush: $target}
            - barrier
            - {by: 0, pause: 400}
            - {by: 0, get: {from: $target, count: 4}}
        - {by: 0, unlock: $target}
        - repeat: 1
          do: &overwrite
            - {by: 1, lock: {rank: $target, mode: exclusive}}
            - {by: 1, put: {to: $target, count: 4}}
            - {by: 1, unlock: $target}
            - barrier
        - {by: 0, lock_all: {}}
        - {repeat: 1, do: *read_twice}
        - {by: 0, unlock_all: {}}
        - {repeat: 1, do: *overwrite}

# A lock on one's own window is held when the call returns, and protects loads and stores.
- name: sync::lock_protects_stores
  spec: [12.5.3, 12.7]
  matrix:
    flavor: *flavors
  ranks: 2
  window: *window
  steps:
    - {by: 1, lock: {rank: 1, mode: exclusive}}
    - barrier
    - {by: 1, pause: 400}
    - {by: 1, store: {count: 4}}
    - {by: 1, unlock: 1}
    - {by: 0, lock: {rank: 1}}
    - {by: 0, get: {from: 1, count: 4}}
    - {by: 0, unlock: 1}
    - barrier
    - {by: 0, lock: {rank: 1, mode: exclusive}}
    - {by: 0, put: {to: 1, count: 4}}
    - {by: 0, flush: 1}
    - barrier
    - {by: 0, pause: 400}
    - {by: 0, put: {to: 1, count: 4}}
    - {by: 0, unlock: 1}
    - {by: 1, lock: {rank: 1}}
    - {by: 1, load: {count: 4}}
    - {by: 1, unlock: 1}

# All hold the lock across a barrier, which hangs if it excludes.
- name: sync::shared_locks_coexist
  spec: 12.5.3
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - lock: {rank: 0}
    - get: {from: 0, count: 4}
    - flush: 0
    - barrier
    - unlock: 0
    - {by: 0, lock_all: {}}
    - {by: others, lock: {rank: 0}}
    - get: {from: 0, count: 4}
    - flush: 0
    - barrier
    - {by: 0, unlock_all: {}}
    - {by: others, unlock: 0}

- name: sync::locks_on_several_targets
  spec: 12.5.3
  matrix:
    flavor: *flavors
  ranks: 2
  window: *window
  steps:
    # The first unlock must complete its own target's operations, and leave the other lock held.
    - lock: {rank: all}
    - put: {to: next, count: 4}
    - get: {from: next, at: 4, count: 4}
    - unlock: next
    - barrier
    - sync
    - load: {count: 4}
    - put: {to: self, at: 8, count: 4}
    - unlock: self
    - barrier
    - lock: {rank: all}
    - unlock: self
    - put: {to: next, at: 12, count: 4}
    - unlock: next

- name: sync::empty_lock_epochs
  spec: 12.5.3
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - for: {mode: [shared, exclusive], target: [self, next]}
      do:
        - lock: {rank: $target, mode: $mode}
        - unlock: $target
    - lock_all
    - flush_all
    - flush_local_all
    - flush: all
    - flush_local: all
    - sync
    - unlock_all
    - barrier
    - epoch: lock_exclusive
      do:
        - put: {to: next, count: 4}

- name: sync::exclusive_lock_nocheck
  spec: [12.5.3, 12.5.5]
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - repeat: 2
      do:
        - lock: {rank: next, mode: exclusive, assert: [nocheck]}
        - put: {to: next, count: 4}
        - get: {from: next, at: 4, count: 4}
        - unlock: next
        - barrier
        - lock: {rank: self, mode: exclusive}
        - load: {count: 4}
        - store: {at: 4, count: 4}
        - unlock: self
        - barrier

# A fence that no operation follows opens no epoch, whatever it asserts.
- name: sync::lock_after_fence
  spec: [12.5.1, 12.5.3]
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - fence
    - put: {to: next, count: 4}
    - fence
    - barrier
    - lock: {rank: next}
    - get: {from: next, count: 4}
    - unlock: next

# A lock that was never really taken must leave no trace for the next one.
- name: sync::lock_after_nocheck
  spec: [12.5.3, 12.5.5]
  # MPICH hangs here, which would cost the quick profile as much as all its other tests.
  profile: full
  matrix:
    flavor: [allocate]
    first: [lock_nocheck, lock_all_nocheck]
  window: *window
  steps:
    - for: {sync: [$first, lock_exclusive]}
      do:
        - epoch: $sync
          do:
            - accumulate: {to: each, op: bxor}
