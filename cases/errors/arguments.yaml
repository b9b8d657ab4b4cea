# Error classes for bad arguments. The standard does not demand that an MPI notice, so these are
# advisory. Each costs a launch, which keeps them out of the quick profile.

- name: errors::arguments
  spec: 12.6.2
  advisory: true
  profile: full
  matrix:
    mistake:
      put_rank: {put: {to: outside}, fails: [rank]}
      get_rank: {get: {from: outside}, fails: [rank]}
      put_count: {put: {to: next, count: -1}, fails: [count]}
      put_type: {put: {to: next, layout: null}, fails: [type]}
      put_disp: {put: {to: next, at: -100}, fails: [disp, rma_range]}
      put_range: {put: {to: next, at: 4, count: 8}, fails: [rma_range]}
      accumulate_no_op: {accumulate: {to: next, op: no_op}, fails: [op]}
      accumulate_op_type: {accumulate: {to: next, op: maxloc}, fails: [op, type]}
      cas_float: {compare_and_swap: {to: next, type: float, data: [1], compare: [2]}, fails: [type]}
  window: &window {flavor: create, type: int32, count: 8}
  steps:
    - lock_all
    - $mistake

- name: errors::epochs
  spec: 12.6.2
  advisory: true
  profile: full
  matrix:
    mistake:
      put_without_epoch: {put: {to: next}, fails: [rma_sync]}
      unlock_without_lock: {unlock: next, fails: [rma_sync]}
      flush_without_lock: {flush: next, fails: [rma_sync]}
      complete_without_start: {complete: {}, fails: [rma_sync]}
      wait_without_post: {wait: {}, fails: [rma_sync]}
      lock_type: {lock: {rank: next, mode: invalid}, fails: [locktype]}
      lock_rank: {lock: {rank: outside}, fails: [rank]}
      fence_assert: {fence: {assert: [invalid]}, fails: [assert]}
      attach_to_created: {attach: {at: 0, count: 4}, fails: [rma_flavor]}
  window: *window
  steps:
    - $mistake

- name: errors::inside_lock_all
  spec: 12.6.2
  advisory: true
  profile: full
  matrix:
    mistake:
      lock_all: {lock_all: {}, fails: [rma_sync]}
      free: {free: {}, fails: [rma_sync]}
  window: *window
  steps:
    - lock_all
    - $mistake

- name: errors::creation
  spec: 12.6.2
  advisory: true
  profile: full
  matrix:
    mistake:
      size: {create: {size: -1}, fails: [size]}
      disp_unit: {create: {disp_unit: 0}, fails: [disp, arg]}
  window: *window
  steps:
    - $mistake

- name: errors::shared_query
  spec: [12.2.3, 12.6.2]
  advisory: true
  profile: full
  matrix:
    flavor: [dynamic]
  window: {flavor: $flavor, count: 8}
  steps:
    - {shared_query: 0, fails: [rma_flavor, win]}
