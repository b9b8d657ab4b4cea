- name: openmpi-ucx-rank-without-a-window
  ranks: 3
  windows:
    of_all: {flavor: create, memory: malloc, type: int, init: 0}
    of_two: {flavor: create, memory: malloc, type: int, init: 0, comm: pairs}
  steps:
    - repeat: 50
      do:
        - {window: of_all, create: {}}
        - {window: of_two, create: {}}
        - {window: of_all, epoch: fence, do: [accumulate: {to: each, data: [1]}]}
        - {window: of_all, free: {}}
        - {window: of_two, epoch: fence, do: [put: {to: next, data: [1]}]}
        - {window: of_two, free: {}}
        - barrier
