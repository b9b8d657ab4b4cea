# One call again and again, until a counter or a tag of 15 or 16 bits has wrapped.

- name: rma::long_runs::in_one_epoch
  spec: 12.3
  matrix:
    call: [put, get, accumulate, fetch_and_op]
    sync: [fence, lock]
  quick: [{call: put, sync: lock}]
  ranks: 2
  window: &window {flavor: create, type: uint32}
  steps:
    - epoch: $sync
      do:
        - {by: 0, repeat: 66000, do: [$call: {to: 1, at: apart}]}

- name: rma::long_runs::each_completed
  spec: [12.3, 12.5.4]
  matrix:
    call: [put, get, accumulate, get_accumulate, fetch_and_op, rput, rget]
    turns: [300, 33000]
  quick: [{turns: 300}, {call: put}]
  ranks: 2
  window: *window
  steps:
    - epoch: lock_all
      do:
        - {by: 0, repeat: $turns, do: [$call: {to: 1, at: apart}, await: all, flush: 1]}

- name: rma::long_runs::of_epochs
  spec: 12.5
  matrix:
    epoch:
      lock: [{by: 0, repeat: 1, do: [lock: {rank: 1, mode: exclusive}, unlock: 1]}]
      own_lock: [lock: self, unlock: self]
      lock_all: [{by: 0, repeat: 1, do: [lock_all, unlock_all]}]
      fence: [fence]
      pscw: [post: {group: prev}, start: {group: next}, complete, wait]
  # The others take many seconds on a network.
  quick: [{epoch: own_lock}]
  ranks: 2
  window: *window
  steps:
    - {repeat: 66000, do: $epoch}
    - barrier
    - for: {sync: [fence, pscw, lock_exclusive]}
      do:
        - {epoch: $sync, do: [put: {to: next}]}

# Calls of every kind fill the MPI's queues and pools together, for two targets.
- name: rma::long_runs::mixed
  spec: 12.3
  matrix:
    flavor: [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock_exclusive, flush_all]
  quick: [{flavor: create, sync: [pscw, lock_exclusive]}]
  window: {flavor: $flavor, type: int32, init: 7}
  steps:
    - epoch: $sync
      do:
        - by: 0
          repeat: 270
          do:
            - {for: {call: [put, get, accumulate, get_accumulate]},
               do: [$call: {to: next, at: apart}]}
            - compare_and_swap: {to: next, at: apart, compare: [7]}
            - fetch_and_op: {to: self, at: apart}

- name: rma::long_runs::in_order
  spec: 12.7.2
  matrix:
    flavor: [create, allocate]
    sync: [fence, lock]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: $sync
      do:
        - {by: 0, repeat: 140,
           do: [accumulate: {to: next, op: replace}, fetch_and_op: {to: next, op: replace}]}

# The reply to a long fetch can come before its own message is known to be sent.
- name: rma::long_runs::long_fetches
  spec: 12.3.4
  profile: full
  matrix: {flavor: [create, allocate]}
  window: {flavor: $flavor, type: int64}
  steps:
    - repeat: 40
      do:
        - epoch: lock_all
          do:
            - accumulate: {to: next, at: apart, count: 8197}
            - {for: {count: [8197, 40000]}, do: [get_accumulate: {to: next, at: apart, count: $count}]}
