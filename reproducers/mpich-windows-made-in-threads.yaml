- name: mpich-windows-made-in-threads
  ranks: 1
  windows:
    0: {flavor: create, comm: dup, type: int}
    1: {flavor: create, comm: dup, type: int}
  steps:
    - threads: 2
      do:
        - {window: $thread, repeat: 5000, do: [create, free]}
