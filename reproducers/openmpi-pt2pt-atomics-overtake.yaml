- name: openmpi-pt2pt-atomics-overtake
  ranks: 2
  window: {flavor: create, memory: malloc, type: int, count: 1, init: 1}
  steps:
    - epoch: fence
      do:
        - {by: 0, fetch_and_op: {to: 1, op: no_op}}
        - {by: 0, compare_and_swap: {to: 1, compare: [1], data: [2]}}
        - {by: 0, fetch_and_op: {to: 1, op: no_op}}
        - {by: 0, compare_and_swap: {to: 1, compare: [1], data: [4]}}
