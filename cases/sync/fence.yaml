# Fences, with every combination of assertions. One rank comes late, so that a fence that
# waits for too little shows it.

- name: sync::fence_opens
  spec: &spec [12.5.1, 12.5.5]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    assert:
      none: []
      nostore: [nostore]
      noprecede: [noprecede]
      nostore_noprecede: [nostore, noprecede]
  window: &window {flavor: $flavor, type: uint32, count: 16}
  steps:
    - for: {late: &either [0, last]}
      do:
        - fence: {assert: [nosucceed]}
        - {by: $late, pause: 200}
        - load: {count: 16}
        - fence: {assert: $assert}
        - repeat: 1
          do: &traffic
            - put: {to: next, at: 0, count: 2}
            - get: {from: next, at: 2, count: 2}
            - accumulate: {to: next, at: 4, count: 2, op: bxor}
            - get_accumulate: {to: next, at: 6, count: 2, op: bxor}
            - fetch_and_op: {to: next, at: 8, op: bxor}
        - fence

- name: sync::fence_publishes_stores
  spec: *spec
  matrix:
    flavor: *flavors
    assert: {none: [], noput: [noput], noprecede: [noprecede], noput_noprecede: [noput, noprecede]}
  window: *window
  steps:
    - for: {late: *either}
      do:
        - {by: $late, pause: 200}
        - store: {count: 4}
        - fence: {assert: $assert}
        - get: {from: next, count: 4}
        - fence

- name: sync::fence_closes
  spec: *spec
  matrix:
    flavor: *flavors
    assert:
      none: []
      nostore: [nostore]
      noput: [noput]
      nosucceed: [nosucceed]
      nostore_noput: [nostore, noput]
      nostore_nosucceed: [nostore, nosucceed]
      noput_nosucceed: [noput, nosucceed]
      nostore_noput_nosucceed: [nostore, noput, nosucceed]
  window: *window
  steps:
    - for: {late: *either}
      do:
        - fence
        - {by: $late, pause: 200}
        - {repeat: 1, do: *traffic}
        - fence: {assert: $assert}
        - load: {count: 16}
        # If the fence let go too soon, a peer's get sees this.
        - store: {at: 2, count: 2}

- name: sync::fence_read_only
  spec: *spec
  matrix:
    flavor: *flavors
    assert: {nostore_noput: [nostore, noput], nostore_noput_noprecede: [nostore, noput, noprecede]}
  window: *window
  steps:
    - fence
    - {repeat: 1, do: *traffic}
    - fence
    - fence: {assert: $assert}
    - get: {from: each, count: 16}
    - fence

- name: sync::fence_idle
  spec: *spec
  matrix:
    flavor: *flavors
    comm: [self, world]
  window: {<<: *window, comm: $comm}
  steps:
    - for:
        assert:
          - [noprecede, nosucceed]
          - [noprecede, nosucceed, nostore]
          - [noprecede, nosucceed, noput]
          - [noprecede, nosucceed, nostore, noput]
      do:
        - fence
        - fence: {assert: $assert}
        - fence
        - {repeat: 1, do: *traffic}
        - fence
        - load: {count: 16}

# Each fence closes one epoch and opens the next, with no pause between them.
- name: sync::fence_chain
  spec: *spec
  matrix:
    flavor: *flavors
    assert: {none: [], nostore: [nostore]}
  window: *window
  steps:
    - fence
    - repeat: 10
      do:
        - put: {to: next, count: 4}
        - fence: {assert: $assert}
        - get: {from: prev, count: 4}
        - fence: {assert: $assert}

- name: sync::many_epochs
  spec: 12.5
  matrix:
    flavor: *flavors
    sync: [fence, pscw, lock_exclusive, lock_all]
  quick: [{flavor: allocate}]
  window: *window
  steps:
    - repeat: 260
      do:
        - epoch: $sync
          do:
            - {by: 0, put: {to: next}}

- name: sync::mixed_modes
  spec: 12.5
  matrix:
    flavor: *flavors
  window: *window
  steps:
    # Each mode follows each other mode once.
    - for:
        sync: [fence, pscw, fence, lock, fence, lock_all, pscw, lock, pscw, lock_all, lock, lock_all,
               fence]
      do:
        - {epoch: $sync, do: *traffic}

# A counter of epochs may wrap, so every one of many epochs has calls.
- name: sync::many_fences
  spec: 12.5.1
  matrix:
    flavor: *flavors
  quick: [{flavor: allocate}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - fence
    - repeat: 270
      do:
        - {by: 0, put: {to: next, at: apart}}
        - {by: last, get: {from: next, at: apart}}
        - fence

# The window's very first synchronisation, to which one rank comes late.
- name: sync::first_epoch
  spec: *spec
  matrix:
    flavor: [create, dynamic]
    late: *either
    sync: [fence, pscw]
  windows: {main: *window, other: {flavor: create}}
  steps:
    - {window: other, lock_all: {}}
    - {by: $late, pause: 500}
    # Some MPIs serve a call that comes early only while the target is inside MPI.
    - {by: $late, window: other, repeat: 3, do: [get: {from: next}, flush: next]}
    - {window: other, unlock_all: {}}
    - store: {count: 8}
    - epoch: $sync
      do:
        - get: {from: next, count: 4}
        - put: {to: next, at: 4, count: 4}
