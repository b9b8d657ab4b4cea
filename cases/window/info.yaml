# Hints may be ignored, but may not change what a program that honours them sees.

- name: window::info
  spec: 12.2.7
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    comm: &comms [self, world]
  window: {flavor: $flavor, comm: $comm, count: 4}
  steps:
    - get_info: &keys [no_locks, accumulate_ordering, accumulate_ops, same_size, same_disp_unit]
    - set_info: {}
    - set_info: {accumulate_ordering: none, fencepost_unknown: "1"}
    - get_info: *keys
    - set_info: {accumulate_ops: same_op}
    - get_info: *keys

- name: window::info_echo
  spec: 12.2.7
  matrix:
    flavor: *flavors
    comm: *comms
  window: {flavor: $flavor, comm: $comm, count: 4}
  steps:
    - set_info: current
    - get_info: *keys

- name: window::info_at_creation
  spec: [12.2.1, 12.2.7]
  matrix:
    flavor: *flavors
    hint:
      no_locks: {no_locks: "true"}
      locks: {no_locks: "false"}
      unordered: {accumulate_ordering: none}
      same_op: {accumulate_ops: same_op}
      same_size: {same_size: "true", same_disp_unit: "true"}
      different_size: {same_size: "false", same_disp_unit: "false"}
      granularity: {mpi_accumulate_granularity: "8"}
      alignment: {mpi_minimum_memory_alignment: "4096"}
      noncontig: {alloc_shared_noncontig: "true"}
      unknown: {fencepost_unknown: "1"}
  window: {flavor: $flavor, type: int32, info: $hint}
  steps:
    - get_info: *keys
    - for: {sync: [fence, pscw]}
      do:
        - epoch: $sync
          do: &traffic
            - for: {count: [1, 67]}
              do:
                - put: {to: next, at: apart, count: $count}
                - get: {from: next, at: apart, count: $count}
                - accumulate: {to: next, at: apart, count: $count, op: bxor}
                - get_accumulate: {to: next, at: apart, count: $count, op: bxor}
            - fetch_and_op: {to: next, at: apart, op: bxor}

- name: window::info_with_locks
  spec: [12.2.1, 12.2.7]
  matrix:
    flavor: *flavors
    hint:
      locks: {no_locks: "false"}
      unordered: {accumulate_ordering: none}
      same_op: {accumulate_ops: same_op}
      same_size: {same_size: "true", same_disp_unit: "true"}
      noncontig: {alloc_shared_noncontig: "true"}
  window: {flavor: $flavor, type: int32, info: $hint}
  steps:
    - for: {sync: [lock_exclusive, flush]}
      do:
        - epoch: $sync
          do: *traffic

- name: window::info_changed_midway
  spec: 12.2.7
  matrix:
    flavor: *flavors
  window: {flavor: $flavor, type: int32}
  steps:
    - {epoch: fence, do: *traffic}
    - set_info: {accumulate_ordering: none, accumulate_ops: same_op}
    - {epoch: fence, do: *traffic}
    - {epoch: lock_all, do: *traffic}
