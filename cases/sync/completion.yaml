# When an operation is done: at the origin, whose buffer is then overwritten or read, and at the
# target, where another rank then looks.

- name: sync::flush_under_lock
  spec: 12.5.4
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    flush: {flush: {flush: all}, flush_all: flush_all}
  window: &window {flavor: $flavor, type: uint32, count: 16}
  steps:
    - lock: {rank: all}
    - for: {call: [put, get, accumulate, get_accumulate, fetch_and_op], target: [next, self]}
      do:
        - $call: {to: $target}
        - $flush
        - barrier
        - sync
        - load: {count: 1}
        - barrier
    - unlock: all

- name: sync::flush_local_under_lock
  spec: 12.5.4
  matrix:
    flavor: *flavors
    flush: {flush_local: {flush_local: next}, flush_local_all: flush_local_all}
    mode: [shared, exclusive]
  window: *window
  steps:
    - lock: {rank: next, mode: $mode}
    - for: {call: [put, accumulate, get_accumulate, fetch_and_op]}
      do:
        - $call: {to: next, at: apart, data: payload}
        - $flush
        - scribble: payload
    - get: {from: next, at: apart}
    - $flush
    - unlock: next

# One buffer serves for message after message.
- name: sync::buffer_reuse
  spec: 12.5.4
  matrix:
    flavor: *flavors
    flush: {flush: {flush: next}, flush_local: {flush_local: next}}
  window: {flavor: $flavor, type: uint32}
  steps:
    - lock_all
    - repeat: 20
      do:
        - put: {to: next, at: apart, count: 4, data: payload}
        - $flush
        - scribble: payload
    - unlock_all

- name: sync::long_completion
  spec: 12.5.4
  matrix:
    flavor: *flavors
    sync: [flush, flush_all, flush_local, flush_local_all]
    count: [17000, 263000]
  quick: [{flavor: create, count: 17000}]
  exclude: [{count: 263000, flavor: [shared, dynamic]}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate]}
      do:
        - epoch: $sync
          do:
            - {by: 0, $call: {to: next, count: $count}}

# With three ranks or more, the reader is neither origin nor target.
- name: sync::third_party_sees
  spec: [12.5.4, 12.7]
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - lock_all
    - for: {call: [put, accumulate], flush: [flush: next, flush_all]}
      do:
        - $call: {to: next, count: 4}
        - $flush
        - barrier
        - get: {from: each, count: 4}
        - flush_all
        - barrier
    - unlock_all
    - for: {call: [put, accumulate]}
      do:
        - barrier
        - lock: {rank: next}
        - $call: {to: next, count: 4}
        - unlock: next
        - barrier
        - lock: {rank: all}
        - get: {from: each, count: 4}
        - unlock: all

- name: sync::flag_follows_data
  spec: [12.5.4, 12.7.3]
  matrix:
    flavor: *flavors
  windows:
    data: *window
    flag: {flavor: $flavor, type: int32, count: 1, init: 0}
  steps:
    - {window: data, lock_all: {}}
    - {window: flag, lock_all: {}}
    - {window: data, put: {to: next, count: 16}}
    - {window: data, flush: next}
    - {window: flag, accumulate: {to: next, op: replace, data: [1]}}
    - {window: flag, flush: next}
    - {window: flag, until: {from: self, at: 0, equals: 1}}
    - {window: data, sync: {}}
    - {window: data, load: {count: 16}}
    - {window: flag, unlock_all: {}}
    - {window: data, unlock_all: {}}

- name: sync::stores_published_by_sync
  spec: [12.4, 12.5.4]
  matrix:
    flavor: *flavors
  window: *window
  steps:
    - lock_all
    - repeat: 3
      do:
        - store: {count: 4}
        - sync
        - barrier
        - get: {from: next, count: 4}
        - flush: next
        - barrier
    - unlock_all

- name: sync::requests
  spec: 12.3.5
  matrix:
    call: &requests [rput, rget, raccumulate, rget_accumulate]
    flavor: *flavors
    with: [wait, test, waitall, testall, waitany]
  quick: [{flavor: create}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: lock_all
      do:
        - for: {count: [1, 9, 1100]}
          do:
            - $call: {to: each, at: apart, count: $count}
        - await: {requests: all, with: $with}

- name: sync::request_frees_buffer
  spec: 12.3.5
  matrix:
    call: [rput, raccumulate, rget_accumulate]
    flavor: *flavors
    count: [1, 300, 17000]
  quick: [{flavor: create}, {count: 1}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {with: [wait, test]}
      do:
        - lock: {rank: next}
        - $call: {to: next, at: apart, count: $count, data: payload}
        - await: {requests: all, with: $with}
        - scribble: payload
        - unlock: next

# A flush or an unlock completes the operation; the request must still be waited for.
- name: sync::request_outlives_completion
  spec: 12.3.5
  matrix:
    call: *requests
    flavor: *flavors
  window: *window
  steps:
    - lock_all
    - $call: {to: next, count: 4}
    - flush: next
    - barrier
    - sync
    - load: {count: 4}
    - await: all
    - $call: {to: next, at: 8, count: 4}
    - unlock_all
    - await: all
