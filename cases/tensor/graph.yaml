# Features and masks of a random graph. docs/sparse.md explains the steps.

- name: tensor::slices
  spec: [12.3.1, 12.3.2]
  matrix:
    flavor: [create, allocate, shared, dynamic]
    partition: [even, uneven, gaps]
  quick: [{flavor: create, partition: uneven}]
  window: {flavor: $flavor, sync: lock_all}
  steps:
    - graph: {nodes: 10000, seed: 1, partition: $partition}
    - tensor: {name: features, over: nodes, type: float, width: 2}
    - write: {tensor: features, slices: 1000, seed: 2}
    - read: {tensor: features, slices: 1000}
    - write: {tensor: features, slice: [4500, 5500], seed: 3}
    - read: {tensor: features, slice: [2999, 7001]}

- name: tensor::index_lists
  spec: [12.3.1, 12.3.2, 12.7.2]
  matrix:
    flavor: [create, allocate, shared, dynamic]
    index_type: [int32, int64]
  quick: [{flavor: allocate, index_type: int32}, {flavor: dynamic, index_type: int64}]
  window: {flavor: $flavor}
  steps:
    - graph: {nodes: 10000, seed: 4}
    - tensor: {name: ids, over: nodes, type: int32, init: ids}
    - read: {tensor: ids, index: [100, 20, 10], index_type: $index_type, expect: [100, 20, 10]}
    - write: {tensor: ids, index: [9999, 20, 10, 5000], index_type: $index_type, value: [-1, -2, -3, -4]}
    - write: {tensor: ids, index: [100, 7000, 20, 100], index_type: $index_type, value: [-5, -6, -7, -8]}
    - read: {tensor: ids, index: [100, 9999, 20, 10, 100], index_type: $index_type, expect: [-8, -1, -7, -3, -8]}
    - write: {tensor: ids, index: {random: 600, seed: 5}, index_type: $index_type, seed: 6}
    - read: {tensor: ids, index: {random: 600, seed: 7}, index_type: $index_type}

- name: tensor::masks
  spec: 12.3.4
  matrix:
    op: [or, and, xor]
    flavor: [create, allocate, shared, dynamic]
  quick: [{op: or, flavor: shared}]
  window: {flavor: $flavor}
  steps:
    - graph: {nodes: 10000, seed: 8}
    - tensor: {name: train, over: edges, type: bool, init: mask, seed: 9}
    - tensor: {name: test, over: edges, type: bool, init: mask, seed: 10}
    - combine: {left: train, op: $op, right: test, into: both}
    - count_nonzero: {tensor: both}

- name: tensor::elementwise
  spec: 12.3.4
  profile: full
  matrix:
    op: [add, subtract, multiply, min, max]
    type: [int16, int64, float]
  window: {sync: pscw}
  steps:
    - graph: {nodes: 10000, seed: 11, partition: uneven}
    - tensor: {name: a, type: $type, init: random, seed: 12}
    - tensor: {name: b, type: $type, init: random, seed: 13}
    - combine: {left: a, op: $op, right: b, into: c}
    - drop: a
    - count_nonzero: {tensor: c}

# What a graph network does: each edge fetches the features of its two ends.
- name: tensor::neighbours
  spec: [12.3.1, 12.3.2]
  profile: full
  matrix:
    flavor: [create, allocate, shared, dynamic]
  window: {flavor: $flavor, sync: lock}
  steps:
    - graph: {nodes: 10000, edges: 12000, seed: 14}
    - tensor: {name: features, over: nodes, type: int16, width: 3, init: random, seed: 15}
    - tensor: {name: weights, over: edges, type: double, init: random, seed: 16}
    - read: {tensor: features, index: src, index_type: int32}
    - read: {tensor: features, index: dst}
    - read: {tensor: weights, slices: 1000}

- name: tensor::standalone
  spec: [12.3.1, 12.3.2, 12.3.4]
  ranks: 1
  steps:
    - graph: {nodes: 10000, edges: 4000, seed: 17}
    - tensor: {name: ids, type: int16, init: ids}
    - read: {tensor: ids, index: [100, 20, 10], expect: [100, 20, 10]}
    - write: {tensor: ids, slice: [0, 1000], seed: 18}
    - tensor: {name: none, over: edges, type: bool}
    - tensor: {name: all, over: edges, type: bool, init: ones}
    - combine: {left: none, op: "|", right: all, into: any}
    - count_nonzero: {tensor: any, expect: 4000}
