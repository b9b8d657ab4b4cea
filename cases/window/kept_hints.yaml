# MPI_Win_set_info has no effect on the hints that it does not name.

- name: window::other_hints_stay
  spec: 12.2.7
  matrix:
    flavor: [create, allocate, shared, dynamic]
    first:
      at_creation: {no_locks: "true", accumulate_ordering: none, accumulate_ops: same_op, same_disp_unit: "true"}
      defaults: {}
  window: {flavor: $flavor, info: $first}
  steps:
    - get_info: [no_locks, accumulate_ordering, accumulate_ops, same_size, same_disp_unit]
    - set_info: {unknown_to_all: "1"}
    - same_info: [no_locks, accumulate_ordering, accumulate_ops, same_size, same_disp_unit]
    - set_info: {accumulate_ordering: "rar,waw"}
    - same_info: [no_locks, accumulate_ops, same_size, same_disp_unit]
    - get_info: accumulate_ordering
    - set_info: {accumulate_ops: same_op}
    - same_info: [no_locks, accumulate_ordering, same_size, same_disp_unit]
    - get_info: accumulate_ops
    - set_info: {no_locks: "true"}
    - same_info: [accumulate_ordering, accumulate_ops, same_size, same_disp_unit]

# An MPI may ignore a hint, but what it reports for one must not change when another is set.
- name: window::hints_of_vendors_stay
  spec: 12.2.7
  matrix:
    flavor: [create, allocate, shared, dynamic]
    first:
      enabled: {alloc_shm: "true", alloc_shared_noncontig: "true", disable_shm_accumulate: "true",
                accumulate_max_bytes: "4", which_accumulate_ops: sum, coll_attach: "true"}
      disabled: {alloc_shm: "false", alloc_shared_noncontig: "false",
                 accumulate_noncontig_dtype: "false"}
  exclude: [{flavor: shared, first: disabled}]
  window: {flavor: $flavor, count: 4, info: $first}
  steps:
    - get_info: &keys [alloc_shm, alloc_shared_noncontig, disable_shm_accumulate, coll_attach,
                       accumulate_max_bytes, which_accumulate_ops, accumulate_noncontig_dtype]
    - for: {hint: [{}, unknown_to_all: "1", accumulate_ordering: none, no_locks: "true"]}
      do: [set_info: $hint, same_info: *keys]
