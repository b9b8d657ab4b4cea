# Small matrices whose every array is written out. docs/sparse.md explains the steps.

- name: sparse::construct
  spec: [12.3.1, 12.3.2, 12.3.4]
  matrix: &everywhere
    flavor: [create, allocate, shared, dynamic]
    type: [int8, uint16, int32, int64, float, double]
  quick: [{flavor: create, type: int32}]
  window: {flavor: $flavor}
  steps:
    - sparse: {row: [2, 0, 2, 1, 0], col: [3, 2, 0, 1, 0], value: [11, 12, 13, 14, 15], type: $type}
    - expect: {row: [0, 0, 1, 2, 2], col: [0, 2, 1, 0, 3], value: [15, 12, 14, 13, 11], sizes: [3, 4], nnz: 5}
    - sparse: {rowptr: [0, 2, 2, 5, 5], col: [4, 1, 3, 0, 2], value: [21, 22, 23, 24, 25], type: $type}
    - expect: {row: [0, 0, 2, 2, 2], col: [1, 4, 0, 2, 3], value: [22, 21, 24, 25, 23], sizes: [4, 5]}
    - sparse: {row: [1, 0], col: [0, 1]}
    - expect: {row: [0, 1], col: [1, 0], value: null, is_coalesced: true}
    - sparse: {row: [], col: []}
    - expect: {sizes: [0, 0], rowptr: [0], colptr: [0], is_coalesced: true}

- name: sparse::caches
  spec: [12.3.4, 12.7.1, 12.7.2]
  matrix:
    flavor: [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock, lock_all]
  quick: [{flavor: dynamic, sync: lock_all}]
  window: {flavor: $flavor, sync: $sync}
  steps:
    - sparse: {row: [0, 0, 1, 2, 2], col: [0, 2, 1, 0, 3]}
    - expect: {cached_keys: []}
    - expect: {colptr: &colptr [0, 2, 3, 4, 5]}
    - expect: {cached_keys: [colptr, colcount]}
    - fill_cache
    - expect: {num_cached_keys: 5}
    - expect: &all
        rowptr: [0, 2, 3, 5]
        rowcount: [2, 1, 2]
        colptr: *colptr
        colcount: [2, 1, 1, 1]
        csr2csc: [0, 3, 2, 1, 4]
        csc2csr: [0, 3, 2, 1, 4]
    - clear_cache
    - expect: {num_cached_keys: 0}
    - sparse: {<<: *all, row: [0, 0, 1, 2, 2], col: [0, 2, 1, 0, 3]}
    - expect: {cached_keys: [rowcount, colptr, colcount, csr2csc, csc2csr]}

- name: sparse::set_value
  spec: 12.3.1
  matrix: *everywhere
  quick: [{flavor: shared, type: uint16}]
  window: {flavor: $flavor, sync: pscw}
  steps:
    - sparse: {row: [0, 0, 1, 2], col: [1, 2, 0, 1]}
    - set_value: {value: [1, 2, 3, 4], layout: coo, type: $type}
    - copy
    - set_value: {value: [5, 6, 7, 8], layout: csc, in_place: true}
    - expect: {value: [6, 8, 5, 7], cached_keys: [csr2csc, csc2csr]}
    - clone
    - set_value: {value: [9, 10, 11, 12], layout: csr}
    - expect: {value: [9, 10, 11, 12], csr2csc: [2, 0, 3, 1], csc2csr: [1, 3, 0, 2]}
    - set_value: {value: null}
    - expect: {value: null}

- name: sparse::shapes
  spec: [12.3.1, 12.3.2]
  matrix: *everywhere
  quick: [{flavor: allocate, type: double}]
  window: {flavor: $flavor, sync: lock}
  steps:
    - sparse: {row: [0, 0, 1, 2], col: [1, 2, 0, 1], value: [1, 2, 3, 4], type: $type}
    - fill_cache
    - resize: [5, 4]
    - expect: {rowptr: [0, 2, 3, 4, 4, 4], colcount: [1, 2, 1, 0], num_cached_keys: 5}
    - resize: [3, 4]
    - transpose
    - expect: {row: [0, 1, 1, 2], col: [1, 0, 2, 0], value: [3, 1, 4, 2], sizes: [4, 3], num_cached_keys: 5}
    - reshape: [-1, 6]
    - expect: {row: [0, 0, 0, 1], col: [1, 3, 5, 0], sizes: [2, 6], cached_keys: []}

- name: sparse::huge_indices
  spec: [12.3.1, 12.3.2]
  profile: full
  matrix:
    flavor: [create, allocate, shared, dynamic]
  window: {flavor: $flavor}
  steps:
    - sparse: {row: [4294967296, 0, 2147483648], col: [0, 0, 4294967295], value: [1, 2, 3]}
    - coalesce: add
    - expect: {row: [0, 2147483648, 4294967296], value: [2, 3, 1], csc2csr: [0, 2, 1]}
    - sparse: {row: [5000000000, 7], col: [1, 0], value: [1, 2], sizes: [6000000000, 2]}
    - reshape: [3, -1]
    - expect: {row: [0, 2], col: [14, 2000000001], rowptr: [0, 1, 1, 2]}

# Sums that wrap or round are added up in stored order by one rank, and not by MPI.
- name: sparse::inexact_sums
  spec: [12.3.1, 12.3.2]
  profile: full
  steps:
    - sparse: {row: [0, 0, 1, 1], col: [0, 0, 0, 0], value: [2147483647, 2147483647, -1, -2], type: int32}
    - coalesce: mean
    - expect: {value: [-1, -1]}
    - sparse: {row: [0, 0, 0, 1, 1, 1], col: [0, 0, 0, 0, 0, 0], value: [1e8, 1, -1e8, 1e8, -1e8, 1], type: float}
    - coalesce: add
    - expect: {value: [0, 1]}
    - sparse: {row: [0, 0, 1, 1], col: [0, 0, 0, 0], value: [.nan, 2, .inf, .inf], type: double}
    - coalesce: min
    - expect: {value: [2, .inf]}
