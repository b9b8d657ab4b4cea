# A rank that only polls must still let its peers' operations through.

- name: sync::polling
  spec: 12.7.3
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
  ranks: 2
  window: &flag {flavor: $flavor, type: int32, count: 1, init: 0}
  steps:
    - lock_all
    - for: {owner: [0, 1]}
      do:
        - {by: 1, pause: 200}
        - {by: 1, accumulate: {to: $owner, op: sum, data: [1]}}
        - {by: 1, flush: $owner}
        - {by: 0, until: {from: $owner, at: 0, equals: 1}}
    - unlock_all

# Whether a local flush must make progress for others is open to dispute.
- name: sync::advisory::polling_with_flush_local
  spec: 12.7.3
  advisory: true
  profile: full
  matrix:
    flavor: [create, allocate]
  ranks: 2
  window: *flag
  steps:
    - lock_all
    - {by: 1, pause: 200}
    - {by: 1, accumulate: {to: 0, op: sum, data: [1]}}
    - {by: 1, flush: 0}
    - {by: 0, until: {from: 0, at: 0, equals: 1, local: true}}
    - unlock_all

# The target polls MPI_Win_test, and has to serve a long transfer on another window meanwhile.
- name: sync::advisory::test_serves_other_traffic
  spec: 12.7.3
  advisory: true
  profile: full
  matrix:
    flavor: *flavors
  ranks: 2
  windows:
    polled: *flag
    other: {flavor: create, type: uint64, count: [1, 524288]}
  steps:
    - {by: 1, post: {group: [0]}}
    - {by: 1, test: {}}
    - {by: 0, window: other, lock: {rank: 1}}
    - {by: 0, window: other, accumulate: {to: 1, count: 524288, op: bxor}}
    - {by: 0, window: other, unlock: 1}
    - {by: 0, start: {group: [1]}}
    - {by: 0, put: {to: 1}}
    - {by: 0, complete: {}}
