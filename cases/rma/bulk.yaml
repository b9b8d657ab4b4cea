# Large operations together with something else.

- name: rma::bulk::many_outstanding
  spec: &spec [12.3.1, 12.3.2, 12.3.4, 12.3.5]
  matrix:
    call: &calls [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]
    flavor: &flavors [create, allocate, shared, dynamic]
    open: [18, 70, 300]
    count: [2101, 8301, 33001]
  exclude:
    - {open: 300, count: [8301, 33001]}
    - {open: 70, count: 33001}
    - {open: [70, 300], flavor: [allocate, shared, dynamic]}
    - {count: 33001, flavor: [shared, dynamic]}
  quick: [{flavor: create, open: 18, count: 8301,
           call: [put, get, accumulate, get_accumulate, rget]},
          {flavor: create, open: 70, count: 2101, call: [put, get, accumulate, rput]}]
  window: &window {flavor: $flavor, type: uint64}
  steps:
    - {epoch: lock, do: [{by: 0, repeat: $open, do: [$call: {to: last, at: apart, count: $count}]}]}

# All of them read the same memory, so there can be many.
- name: rma::bulk::many_gets
  spec: 12.3.2
  matrix:
    flavor: [create, allocate]
    sync: [fence, pscw, lock_all]
  quick: [{flavor: create, sync: fence}]
  window: *window
  steps:
    - {epoch: $sync, do: [{by: 0, repeat: 130, do: [get: {from: last, count: 8201}]}]}

# The ends are odd at the origin, at the target or at both, and the length is no whole word.
- name: rma::bulk::unaligned
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
    count: [8195, 66003, 263001, 1049603]
  exclude: [{flavor: [shared, dynamic], count: [263001, 1049603]}]
  quick: [{flavor: create, count: 66003}, {flavor: create, count: 1049603, call: get},
          {flavor: allocate, count: 66003, call: [put, get]}]
  window: {flavor: $flavor, type: uint8}
  steps:
    - for:
        where: [{to: last, count: $count, at: 1}, {to: last, count: $count, origin_at: 3},
                {to: last, count: $count, at: 6, origin_at: 5}]
      do:
        - {epoch: lock, do: [{by: 0, $call: $where}]}

# Elements are aligned, but not to the width of a vector register or a cache line.
- name: rma::bulk::off_the_line
  spec: 12.3.4
  matrix:
    call: [accumulate, get_accumulate]
    flavor: [create, allocate]
    type: [int16, float, double, c_double_complex]
  quick: [{flavor: create, type: double}, {flavor: allocate, type: float}]
  window: {flavor: $flavor, type: $type}
  steps:
    - {epoch: fence, do: [{by: 0, $call: {to: last, at: 1, origin_at: 3, count: 17003}}]}

# Both ranks send and serve long messages at once, with short ones among them.
- name: rma::bulk::both_ways
  spec: *spec
  matrix:
    flavor: *flavors
    sync: [fence, pscw, lock, flush_all, flush_local]
  quick: [{flavor: create, sync: [fence, pscw]}, {flavor: allocate, sync: flush_all}]
  window: *window
  steps:
    - epoch: $sync
      do:
        - for: {call: [put, get, accumulate, get_accumulate], count: [8301, 1]}
          do: [$call: {to: next, at: apart, count: $count}]

- name: rma::bulk::to_every_rank
  spec: *spec
  matrix:
    call: [put, get, accumulate, get_accumulate]
    flavor: [create, allocate]
    sync: [fence, pscw, flush_all]
  quick: [{flavor: create, sync: flush_all}]
  ranks: ">=3"
  window: *window
  steps:
    - {epoch: $sync, do: [$call: {to: [0, 1, last], at: apart, count: 2101}]}

# The origin's buffer is overwritten as soon as the call is complete there, though chunks may wait.
- name: rma::bulk::strided_then_reused
  spec: [12.3.5, 12.5.4]
  matrix:
    call: *calls
    flavor: [create, allocate]
    sync: [flush_local, flush_local_all]
  quick: [{flavor: create, sync: flush_local, call: [put, accumulate, get_accumulate, raccumulate]}]
  window: *window
  steps:
    - epoch: $sync
      do:
        - {by: 0, $call: {to: last, at: apart,
                          layout: &strided {vector: {count: 83, block: 101, stride: 103}}}}
        - {by: 0, $call: {to: last, at: apart, count: 8383, origin_layout: *strided}}

# A pair's size need not divide a chunk's, and its extent is another number again.
- name: rma::bulk::pairs
  spec: [6.9.4, 12.3]
  matrix:
    call: *calls
    flavor: [create, allocate]
    type: [c_pairs]
  # Open MPI hangs on each of these, and `datatype::bounds::of_pairs` shows that already.
  exclude: [{flavor: create, type: short_int, call: [get_accumulate, raccumulate, rget_accumulate]}]
  quick: [{flavor: create, type: 2int, call: [accumulate, get_accumulate]},
          {flavor: create, type: double_int, call: [put, get, accumulate]}]
  window: {flavor: $flavor, type: $type}
  steps:
    - for: {count: [817, 818, 1366, 8301]}
      do:
        - {epoch: lock, do: [{by: 0, $call: {to: last, count: $count}}]}

- name: rma::bulk::pairs_replaced
  spec: [6.9.4, 12.3.4, 12.3.5]
  matrix:
    call: [accumulate, get_accumulate, rget_accumulate]
    count: [817, 818, 3301]
  quick: [{call: accumulate, count: 3301}]
  window: {flavor: create, type: long_double_int}
  steps:
    - {epoch: lock, do: [{by: 0, $call: {to: last, count: $count, op: replace}}]}

# A header shares a packet with the data, so a protocol may change some way below a power of two.
- name: rma::bulk::below_the_powers
  spec: *spec
  matrix:
    call: *calls
    flavor: [create, dynamic]
    words: {4k: [496..511], 8k: [1004..1023], 16k: [2028..2047], 32k: [4076..4095],
            64k: [8172..8191]}
  quick: [{flavor: create, words: 8k, call: [put, get, accumulate, get_accumulate]}]
  window: *window
  steps:
    - epoch: lock
      do:
        - {by: 0, for: {count: $words}, do: [$call: {to: last, at: apart, count: $count}]}

- name: rma::bulk::chunks_keep_their_order
  spec: 12.7.2
  matrix:
    flavor: [create, allocate]
    count: [8301, 66001]
  quick: [{flavor: create, count: 8301}]
  window: {flavor: $flavor, type: uint64, count: $count}
  steps:
    - epoch: lock
      do:
        - by: 0
          for: {call: [accumulate, get_accumulate, raccumulate]}
          do:
            - $call: {to: last, count: $count, op: replace}
            - fetch_and_op: {to: last, at: last, op: replace}
