# Accumulate calls from one origin to one element take effect in the order of the program.

- name: atomic::ordering
  spec: 12.7.2
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    sync: [fence, pscw, lock, lock_all]
  window: {flavor: $flavor, type: uint32}
  steps:
    - for: {target: [next, self]}
      do:
        - epoch: $sync
          do: &writes
            - repeat: 3
              do:
                - accumulate: {to: $target, count: 2, op: replace}
        - epoch: $sync
          do: &reads_and_writes
            - for: {read: [get_accumulate, fetch_and_op]}
              do:
                - $read: {to: $target, op: no_op}
                - accumulate: {to: $target, op: replace}
                - $read: {to: $target, op: no_op}
                - $read: {to: $target, op: replace}
                - $read: {to: $target, op: replace}
        - epoch: $sync
          do:
            - accumulate: {to: $target, op: bxor}
            - fetch_and_op: {to: $target, op: bxor}
            - accumulate: {to: $target, op: bxor}
            - get_accumulate: {to: $target, op: bxor}

# A short message must not overtake a long or a strided one, nor the other way round.
- name: atomic::ordering_across_paths
  spec: 12.7.2
  matrix:
    flavor: *flavors
    sync: [fence, lock_all]
    shape:
      medium: {contiguous: {count: 300}}
      long: {contiguous: {count: 17000}}
      strided: {vector: {count: 4, block: 2, stride: 3}}
  quick: [{flavor: create}, {sync: lock_all, shape: [medium, strided]}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: $sync
      do:
        - {by: 0, accumulate: {to: next, at: 1, op: replace}}
        - {by: 0, accumulate: {to: next, op: replace, layout: $shape}}
        - {by: 0, fetch_and_op: {to: next, at: 3, op: no_op}}
        - {by: 0, accumulate: {to: next, op: replace}}
    - epoch: $sync
      do:
        - {by: 0, get_accumulate: {to: next, op: no_op, layout: $shape}}
        - {by: 0, accumulate: {to: next, op: replace}}

- name: atomic::request_ordering
  spec: [12.3.5, 12.7.2]
  matrix:
    call: [raccumulate, rget_accumulate]
    flavor: *flavors
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: lock_all
      do:
        - repeat: 2
          do:
            - $call: {to: next, op: replace}
            - $call: {to: next, op: replace}
            - fetch_and_op: {to: next, op: no_op}
            - accumulate: {to: next, op: replace}

# A hint that names an ordering keeps it.
- name: atomic::ordering_hint
  spec: [12.2.1, 12.7.2]
  matrix:
    flavor: [create, allocate]
    target: [next]
  window: {flavor: $flavor, type: uint32, info: {accumulate_ordering: waw}}
  steps:
    - {epoch: lock_all, do: *writes}

- name: atomic::ordering_hint_all
  spec: [12.2.1, 12.7.2]
  matrix:
    flavor: [create, allocate]
    target: [next]
  window: {flavor: $flavor, type: uint32, info: {accumulate_ordering: "waw,war,raw,rar"}}
  steps:
    - {epoch: lock_all, do: *reads_and_writes}
