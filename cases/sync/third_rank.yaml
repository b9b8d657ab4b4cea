# One rank's operations, as several targets and a third rank see them.

# No lock orders the reader after the writer, so the unlock alone must have completed the write.
- name: sync::third_rank::reads_without_a_lock
  spec: [12.5.3, 12.5.5]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
  quick: &quick [{flavor: [create, allocate]}]
  ranks: 3
  window: &window {flavor: $flavor, type: uint32}
  steps:
    - for: {mode: [exclusive, shared], call: [put, accumulate], count: [1, 1100]}
      do:
        - by: 0
          repeat: 1
          do: [lock: {rank: 1, mode: $mode}, $call: {to: 1, count: $count}, unlock: 1, send: 2]
        - by: 2
          repeat: 1
          do: [recv: 0, lock: {rank: 1, mode: $mode, assert: [nocheck]},
               get: {from: 1, count: $count}, unlock: 1]
        - barrier

# The last rank has no window any more, and owes nothing to those that still have one.
- name: sync::third_rank::has_left
  spec: [12.2.5, 12.7.3]
  matrix:
    call: [put, accumulate, fetch_and_op]
  quick: [{call: fetch_and_op}]
  ranks: 3
  windows:
    of_all: {flavor: create, type: uint32}
    of_two: {flavor: create, type: uint32, comm: pairs}
  steps:
    - repeat: 8
      do:
        - {window: of_all, create: {}}
        - {window: of_two, create: {}}
        - {window: of_all, epoch: fence, do: [put: {to: each, at: apart}]}
        - {window: of_all, free: {}}
        - {window: of_two, fence: {}}
        - {window: of_two, by: others, pause: 2000}
        - {window: of_two, by: others, $call: {to: 0}}
        - {window: of_two, fence: {}}
        - {window: of_two, free: {}}
        - barrier
