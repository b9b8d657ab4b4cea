# Many blocks that are each large. An MPI sends these straight from memory, a list at a time, where
# it would pack small ones.

- name: datatype::large_blocks
  spec: 12.3
  matrix:
    flavor: [create, allocate, shared, dynamic]
    call: [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]
  quick: [{flavor: create, call: [put, get, accumulate, get_accumulate, rput, rget]}]
  ranks: 2
  window: {flavor: $flavor, type: uint64}
  steps:
    - epoch: lock
      do:
        - by: 0
          $call: {to: 1, at: apart, layout: &blocks {vector: {count: 35, block: 2100, stride: 2103}}}
        - {by: 0, $call: {to: 1, at: apart, count: 73500, origin_layout: *blocks}}
