# Sizes on, around and between the powers of two, where MPIs change protocol.

- name: rma::sizes::small
  spec: &spec [12.3.1, 12.3.2, 12.3.4, 12.3.5]
  matrix:
    call: &calls [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]
    flavor: &flavors [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock, lock_all]
  exclude: &active_requests
    - {call: [rput, rget, raccumulate, rget_accumulate], sync: [fence, pscw]}
  quick: [{sync: lock_all}, {flavor: create}]
  window: {flavor: $flavor, type: uint8}
  steps:
    - epoch: $sync
      do:
        - for:
            count: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 24, 31, 32, 33, 48,
                    63, 64, 65, 96, 127, 128, 129, 192, 255, 256, 257, 384, 511, 512, 513, 768,
                    1023, 1024, 1025, 1500, 2047, 2048, 2049, 3000, 4095, 4096, 4097]
          do:
            - $call: {to: next, at: apart, count: $count}

- name: rma::sizes::medium
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
    sync: [fence, pscw, lock, lock_all]
  exclude: *active_requests
  quick: [{flavor: create, sync: lock_all}]
  window: {flavor: $flavor, type: uint8}
  steps:
    - for:
        count: [6000, 8191, 8192, 8193, 12000, 16383, 16384, 16385, 24000, 32767, 32768, 32769,
                48000, 65535, 65536, 65537]
      do:
        - epoch: $sync
          do:
            - {by: last, $call: {to: 0, count: $count}}

- name: rma::sizes::large
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
    bytes:
      128k: [131071, 131072, 131073]
      256k: [262143, 262144, 262145]
      512k: [524287, 524288, 524289]
      1m: [1048575, 1048576, 1048577]
      2m: [2097151, 2097152, 2097153]
      4m: [4194303, 4194304, 4194305]
  exclude:
    - {call: [rput, rget, raccumulate, rget_accumulate], flavor: [shared, dynamic]}
    - {bytes: [2m, 4m], flavor: [shared, dynamic]}
  quick: [{call: [put, get], flavor: create, bytes: [128k, 256k, 1m]}]
  window: {flavor: $flavor, type: uint8}
  steps:
    - for: {count: $bytes}
      do:
        - epoch: lock
          do:
            - {by: 0, $call: {to: last, count: $count}}

# One transfer just over 4 MiB is past every threshold, and no whole number of chunks.
- name: rma::sizes::largest
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
  quick: [{flavor: create, call: [put, get, accumulate, get_accumulate, rput, rget]}]
  window: {flavor: $flavor, type: uint64}
  steps:
    - epoch: lock_all
      do:
        - {by: last, $call: {to: 0, count: 524291}}

# Each kind of window and epoch has its own code for long messages.
- name: rma::sizes::long_message
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
    sync: [fence, pscw, lock, lock_all]
  exclude: *active_requests
  quick: [{sync: lock, call: [put, get, accumulate, get_accumulate]}, {flavor: create}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: $sync
      do:
        - {by: 0, $call: {to: last, at: 1, count: 65539}}

- name: rma::sizes::to_self
  spec: *spec
  matrix:
    call: *calls
    flavor: *flavors
  quick: [{flavor: create, call: [put, get, accumulate, get_accumulate]}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {count: [1025, 65539]}
      do:
        - epoch: lock
          do:
            - {by: 0, $call: {to: self, count: $count}}

# Thresholds count bytes, and chunks must still hold whole elements.
- name: rma::sizes::wide_elements
  spec: *spec
  matrix:
    call: [put, get, accumulate, get_accumulate]
    flavor: [create, allocate]
    type: [int32, double, long_double, c_long_double_complex]
  quick: [{flavor: create, type: [int32, double]}]
  window: {flavor: $flavor, type: $type}
  steps:
    - epoch: fence
      do:
        - for: {count: [16, 17, 32, 33, 64, 65, 128, 129, 256, 257, 512, 513, 1024, 1025, 2048,
                        2049, 4096, 8193]}
          do:
            - {by: 0, $call: {to: next, at: apart, count: $count}}

# A long reply comes in chunks, and they must not cut an element or forget its padding.
- name: rma::sizes::long_pairs
  spec: [6.9.4, 12.3.4]
  matrix:
    type: [double_int, short_int, float_int]
  window: {flavor: create, type: $type}
  steps:
    - epoch: fence
      do:
        - get_accumulate: {to: next, count: 4000, op: replace}

- name: rma::sizes::long_reply
  spec: [12.3.2, 12.3.4]
  matrix:
    call: [get, get_accumulate]
  window: {flavor: dynamic, type: c_long_double_complex}
  steps:
    - epoch: fence
      do:
        - $call: {to: next, count: 3, layout: {hvector: {count: 223, block: 2, stride: 2}}}

- name: rma::sizes::long_reply_with_gaps
  spec: [12.3.4, 12.3.5]
  matrix:
    call: [get_accumulate, rget_accumulate]
  window: {flavor: create, type: c_long_double_complex}
  steps:
    - epoch: lock
      do:
        - $call: {to: next, count: 1100, op: replace, result_layout: {resized: {extent: 2}}}
        - await: {with: waitall}

- name: rma::sizes::long_reply_to_bottom
  spec: [12.3.2, 12.3.4, 12.3.5]
  profile: full
  matrix:
    call: [get, get_accumulate, rget_accumulate]
  window: {flavor: create, type: c_long_double_complex}
  steps:
    - epoch: lock
      do:
        - $call: {from: next, count: 1100, absolute: result}
        - await: {with: waitall}
