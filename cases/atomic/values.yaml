# Values that patterns seldom or never draw.

- name: atomic::fractions
  spec: &spec [6.9.2, 12.3.4]
  matrix:
    flavor: [create, allocate]
    op: [sum, prod, max, min, replace]
    type: [c_floats]
  window: {flavor: $flavor, type: $type, init: 1.5}
  steps:
    - epoch: fence
      do:
        - for: {call: &calls [accumulate, get_accumulate, fetch_and_op], value: [0.25, 1.75, -2.5, 0]}
          do: &update
            - $call: {to: next, at: apart, op: $op, data: [$value]}

- name: atomic::small_values
  spec: *spec
  matrix:
    op: [sum, prod, max, min, land, lor, lxor, band, bor, bxor, replace]
    type: [int8, int32, int64]
    start: [0, -1]
  quick: [{type: int32}]
  window: {flavor: create, type: $type, init: $start}
  steps:
    - epoch: fence
      do:
        - for: {call: *calls, value: [0, 1, -1, 2]}
          do: *update

- name: atomic::ties
  spec: [6.9.4, 12.3.4]
  matrix:
    op: [maxloc, minloc]
    type: [c_pairs]
  window: {flavor: create, type: $type, init: [5, 100]}
  steps:
    - epoch: lock_all
      do:
        - for: {call: *calls, value: [[5, 99], [5, 101], [-9, 200], [9, 201]]}
          do: *update

# C's unsigned arithmetic wraps, but the standard says nothing of overflow.
- name: atomic::advisory::unsigned_sums_wrap
  spec: *spec
  advisory: true
  matrix:
    flavor: [create, allocate]
  window: {flavor: $flavor, type: uint8, count: 128, init: 250}
  steps:
    - epoch: fence
      do:
        - accumulate: {to: next, count: 128, op: sum}

# Patterns give each factor half of the bits. Here one factor has nearly all.
- name: atomic::wide_factors
  spec: *spec
  matrix:
    flavor: [create, allocate]
    type: [long_long, unsigned_long_long, int64, uint64, count, double, long_double]
  quick: [{flavor: create}]
  windows:
    narrow: {flavor: $flavor, type: $type, init: 3}
    wide: {flavor: $flavor, type: $type, init: 1234567890123457}
  steps:
    - epoch: fence
      do:
        - for: {call: *calls}
          do:
            - {window: narrow, $call: {to: next, at: apart, op: prod, data: [1234567890123457]}}
            - {window: wide, $call: {to: next, at: apart, op: prod, data: [3]}}
