# Where data lands: displacement units, odd addresses, and the ends of a window.

- name: rma::disp_unit
  spec: [12.2.1, 12.3.1]
  matrix:
    flavor: [create, allocate, shared]
    unit: {one: 1, half: 2, triple: 12, page: 4096, rising: [1, 4, 8, 12], falling: [12, 8, 4, 1]}
  window: {flavor: $flavor, type: uint32, count: 18500, disp_unit: $unit}
  steps:
    - for: {sync: [fence, lock]}
      do:
        - epoch: $sync
          do:
            - put: {to: next, at: 3072, count: 3}
            - get: {from: next, at: 6144, count: 3}
            - accumulate: {to: next, at: 9216, count: 3, op: sum}
            - get_accumulate: {to: next, at: 12288, count: 3, op: sum}
            - fetch_and_op: {to: next, at: 15360, op: sum}
            - put: {to: next, at: 18432, layout: {vector: {count: 2, block: 1, stride: 3}}}

- name: rma::disp_unit_requests
  spec: [12.2.1, 12.3.5]
  matrix:
    call: &requests [rput, rget, raccumulate, rget_accumulate]
    flavor: [create, allocate, shared]
  window: {flavor: $flavor, type: uint32, count: 64, disp_unit: [1, 12, 8, 4]}
  steps:
    - epoch: lock_all
      do:
        - $call: {to: next, at: 6, count: 3}

# No padding inside the window, so that its size is exact and displacement 0 is used.
- name: rma::whole_window
  spec: [12.2.2, 12.3.1]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    count: [1, 2, 3, 5, 511, 512, 513]
  window: {flavor: $flavor, type: double, count: $count, pad: false}
  steps:
    - for: {sync: [fence, lock], call: [put, get]}
      do:
        - epoch: $sync
          do:
            - $call: {to: next, at: 0, count: whole}

- name: rma::window_ends
  spec: 12.3.1
  matrix:
    flavor: *flavors
    type: [uint8, uint64]
    size: {rising: [13, 70, 200, 999], falling: [999, 200, 70, 13]}
  window: {flavor: $flavor, type: $type, count: $size, pad: false}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate], count: [1, 5]}
      do:
        - epoch: fence
          do:
            - $call: {to: next, at: 0, count: $count}
            - $call: {to: next, at: last, count: $count}
    - epoch: fence
      do:
        - fetch_and_op: {to: next, at: 0, op: sum}
        - fetch_and_op: {to: next, at: last, op: sum}

- name: rma::empty_origin
  spec: 12.2.1
  matrix:
    flavor: *flavors
    sync: [fence, pscw, lock, lock_all]
  ranks: 2
  windows:
    on_first: {flavor: $flavor, type: uint32, count: [64, 0]}
    on_second: {flavor: $flavor, type: uint32, count: [0, 64]}
  steps:
    - epoch: $sync
      do:
        - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op]}
          do:
            - {window: on_first, by: 1, $call: {to: 0, at: apart}}
            - {window: on_second, by: 0, $call: {to: 1, at: apart}}

- name: rma::odd_addresses
  spec: 12.3.1
  matrix:
    call: [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]
    flavor: *flavors
  quick: [{call: [put, get, accumulate]}, {flavor: create}]
  window: {flavor: $flavor, type: uint8, count: 9000}
  steps:
    - for: {at: [1, 2, 3, 4, 7, 4095], count: [3, 8, 67, 4099]}
      do:
        - epoch: lock_all
          do:
            - {by: 0, $call: {to: next, at: $at, count: $count}}
    - for: {shift: [1, 3, 4]}
      do:
        - epoch: lock_all
          do:
            - for: {count: [3, 8, 67, 4099]}
              do:
                - {by: 0, $call: {to: next, at: apart, count: $count, origin_at: $shift}}

- name: rma::far_displacements
  spec: 12.3.1
  matrix:
    flavor: *flavors
    size: {64k: 66000, 1m: 1049600, 16m: 16778000}
  quick: [{size: 64k}, {size: 1m, flavor: create}]
  exclude: [{size: 16m, flavor: [shared, dynamic]}]
  window: {flavor: $flavor, type: uint8, count: [$size, 16]}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op]}
      do:
        - epoch: fence
          do:
            - {by: last, $call: {to: 0, at: last}}

- name: rma::far_requests
  spec: 12.3.5
  matrix:
    call: *requests
  window: {flavor: allocate, type: uint8, count: [66000, 16]}
  steps:
    - epoch: lock
      do:
        - {by: last, $call: {to: 0, at: last, count: 3}}
