# Compare-and-swap. It has cases of its own, because MPIs give it code of its own.

- name: atomic::cas::types
  spec: 12.3.4
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    type: [c_integers, byte, bool, aint, offset, count, integer, integer8, cxx_bool]
  quick: [{flavor: [create, allocate]}]
  window: {flavor: $flavor, type: $type, count: 8}
  steps:
    - lock_all
    - for: {at: [0..3]}
      do:
        - get: {from: next, at: $at, into: current}
        - flush: next
        - compare_and_swap: {to: next, at: $at, compare: current}
        - flush: next
        # The same again, which now finds another value.
        - compare_and_swap: {to: next, at: $at, compare: current}
        - flush: next
    - put: {to: next, at: 4, data: [0, 0, 1, 1]}
    - flush: next
    - compare_and_swap: {to: next, at: 4, compare: [0], data: [1]}
    - compare_and_swap: {to: next, at: 5, compare: [1], data: [1]}
    - compare_and_swap: {to: next, at: 6, compare: [0], data: [0]}
    - compare_and_swap: {to: next, at: 7, compare: [1], data: [0]}
    - unlock_all

# Each compare value differs from 1 in a single byte.
- name: atomic::cas::compares_16_bits
  spec: 12.3.4
  matrix:
    flavor: [create, allocate]
    type: [short, unsigned_short, int16, uint16]
  window: &ones {flavor: $flavor, type: $type, init: 1}
  steps:
    - epoch: lock
      do:
        - for: {value: [1, 3, 257]}
          do: &try_value
            - compare_and_swap: {to: next, at: apart, compare: [$value]}

- name: atomic::cas::compares_32_bits
  spec: 12.3.4
  matrix:
    flavor: [create, allocate]
    type: [int, unsigned, int32, uint32]
  window: *ones
  steps:
    - epoch: lock
      do:
        - for: {value: [1, 3, 257, 65537, 16777217]}
          do: *try_value

- name: atomic::cas::compares_64_bits
  spec: 12.3.4
  matrix:
    flavor: [create, allocate]
    type: [long_long, unsigned_long_long, int64, uint64, offset, count]
  window: *ones
  steps:
    - epoch: lock
      do:
        - for: {value: [1, 3, 257, 65537, 4294967297, 72057594037927937]}
          do: *try_value

- name: atomic::cas::epochs
  spec: [12.3.4, 12.5]
  matrix:
    flavor: *flavors
    sync: [fence, fence_asserted, pscw, pscw_test, lock, lock_exclusive, lock_nocheck, lock_all,
           flush, flush_all, flush_local, flush_local_all]
  window: {flavor: $flavor, type: int32, init: 7}
  steps:
    - epoch: $sync
      do: &hit_and_miss
        - compare_and_swap: {to: each, at: apart, compare: [7]}
        - compare_and_swap: {to: each, at: apart, compare: [8]}

- name: atomic::cas::communicators
  spec: 12.3.4
  matrix:
    flavor: *flavors
    comm: [self, reversed]
  window: {flavor: $flavor, comm: $comm, type: int32, init: 7}
  steps:
    - epoch: lock_all
      do: *hit_and_miss

- name: atomic::cas::addresses
  spec: [12.2.1, 12.3.4]
  matrix:
    flavor: [create, allocate, shared]
    unit: {one: 1, rising: [1, 4, 8, 12], falling: [12, 8, 4, 1]}
  window: {flavor: $flavor, type: int32, count: 16507, init: 7, disp_unit: $unit, pad: false}
  steps:
    - epoch: fence
      do:
        - for: {at: [0, 6, last]}
          do:
            - compare_and_swap: {to: next, at: $at, compare: [7]}

- name: atomic::cas::one_winner
  spec: 12.7.1
  matrix:
    flavor: *flavors
    type: [int8, int32, int64]
    sync: [lock, lock_all]
  quick: [{flavor: create}, {type: int64, sync: lock_all}]
  window: {flavor: $flavor, type: $type, count: 64, init: 0}
  steps:
    - for: {target: [0, last]}
      do:
        - epoch: $sync
          do:
            - for: {at: [0..63]}
              do:
                - barrier
                - compare_and_swap: {to: $target, at: $at, compare: [0]}
                - flush: $target

- name: atomic::cas::ordering
  spec: 12.7.2
  matrix:
    flavor: *flavors
    sync: [fence, lock_all]
  window: {flavor: $flavor, type: int32, init: 1}
  steps:
    - epoch: $sync
      do:
        - fetch_and_op: {to: next, op: no_op}
        - compare_and_swap: {to: next, compare: [1], data: [2]}
        - compare_and_swap: {to: next, compare: [2], data: [3]}
        - fetch_and_op: {to: next, op: no_op}
        - compare_and_swap: {to: next, compare: [1], data: [4]}
