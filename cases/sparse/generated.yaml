# Seeded matrices. The serial version gives every expected value.

- name: sparse::generated
  spec: [12.3.1, 12.3.2, 12.3.4]
  matrix:
    generator: [empty, banded, power_law, duplicates, fewer_than_ranks]
    flavor: [create, allocate, shared, dynamic]
    type: [int32, int64, float, double]
  quick:
    - {generator: empty, flavor: dynamic, type: float}
    - {generator: banded, flavor: shared, type: int64}
    - {generator: power_law, flavor: allocate, type: int32}
    - {generator: fewer_than_ranks, flavor: create, type: double}
  window: {flavor: $flavor}
  steps:
    - sparse: {generate: $generator, entries: 32, sizes: [12, 10], seed: 1, type: $type}
    - fill_cache
    - transpose
    - coalesce: add
    - set_value: {seed: 2, layout: csc}
    - reshape: [8, -1]
    - clone

- name: sparse::coalesce
  spec: [12.3.4, 12.7.1]
  matrix:
    op: [add, mean, min, max]
    flavor: [create, allocate, shared, dynamic]
    type: [int16, int32, uint32, int64, float, double]
  quick:
    - {op: add, flavor: create, type: float}
    - {op: mean, flavor: allocate, type: int64}
    - {op: min, flavor: dynamic, type: int32}
    - {op: max, flavor: shared, type: double}
  window: {flavor: $flavor, sync: lock_all}
  steps:
    - sparse: {generate: duplicates, entries: 48, sizes: [9, 7], seed: 3, type: $type}
    - coalesce: $op
    - expect: {is_coalesced: true}

# Large enough to go through indexed datatypes.
- name: sparse::batched
  spec: [12.3.1, 12.3.2, 12.3.4]
  matrix:
    generator: [banded, power_law, duplicates]
    flavor: [create, allocate, shared, dynamic]
    type: [int32, double]
  quick: [{generator: power_law, flavor: create, type: double}]
  window: {flavor: $flavor}
  steps:
    - sparse: {generate: $generator, entries: 1500, seed: 4, type: $type}
    - coalesce: add
    - fill_cache
    - transpose
