# Threads at once in calls other than those that move data.

- name: sync::threads::attach
  spec: [11.6, 12.2.4]
  window: {flavor: dynamic, count: 64}
  steps:
    - for: {turn: [1..12]}
      do:
        - threads: 4
          do:
            - repeat: 8
              do: [attach: {at: $thread}, detach: {at: $thread}]
            - attach: {at: $thread}
        - barrier
        - epoch: lock_all
          do:
            - for: {at: [0..3]}
              do:
                - put: {to: next, at: $at}
        - threads: 4
          do: [detach: {at: $thread}]

- name: sync::threads::queries
  spec: [11.6, 7.7.3]
  matrix: {flavor: [create, allocate]}
  window: {flavor: $flavor}
  steps:
    - {for: {key: [0..3]}, do: [set_attr: {key: $key, value: $key}]}
    - threads: 4
      do:
        - repeat: 30
          do: [get_attr: $thread, attrs: [base, size, group, errhandler], get_info: no_locks]

- name: sync::threads::attributes_changed
  spec: [11.6, 7.7.3]
  profile: full
  window: {flavor: allocate}
  steps:
    - threads: 4
      do:
        - for: {value: [1..500]}
          do: [set_attr: {key: $thread, value: $value}, get_attr: $thread, delete_attr: $thread]

- name: sync::threads::epochs_on_own_windows
  spec: [11.6, 12.5]
  matrix:
    flavor: [create, allocate]
    sync:
      fence: [fence, put: {to: next, count: 2}, fence, load: {count: 2}]
      pscw: [post: prev, start: next, put: {to: next, count: 2}, complete, wait, load: {count: 2}]
      lock: [lock: {rank: next, mode: exclusive}, get_accumulate: {to: next, count: 2}, unlock: next]
      lock_all: [lock_all, get_accumulate: {to: next, count: 2}, flush_all, sync, unlock_all]
  windows: {0: {flavor: $flavor}, 1: {flavor: $flavor}}
  steps:
    - threads: 2
      do:
        - {window: $thread, repeat: 12, do: $sync}

- name: sync::threads::windows_made_at_once
  spec: [11.6, 12.2]
  matrix: {flavor: [create, allocate, shared, dynamic]}
  quick: [{flavor: [create, allocate]}]
  windows: {0: &own {flavor: $flavor, comm: dup}, 1: *own}
  steps:
    - repeat: 4
      do:
        - threads: 2
          do:
            - window: $thread
              repeat: 1
              do: [create, set_name: $thread, set_errhandler: custom]
        - barrier
        - epoch: fence
          do:
            - for: {window: [0, 1]}
              do:
                - {window: $window, put: {to: next, count: 3}}
        - threads: 2
          do:
            - window: $thread
              repeat: 1
              do: [attrs: [name, errhandler], free]

# With no peer to wait for, the threads meet often in the library's table of windows.
- name: sync::threads::many_windows_made_at_once
  spec: [11.6, 12.2]
  profile: full
  ranks: 1
  matrix: {flavor: [create, allocate, shared, dynamic]}
  windows: {0: *own, 1: *own}
  steps:
    - threads: 2
      do:
        - {window: $thread, repeat: 2000, do: [create, free]}
