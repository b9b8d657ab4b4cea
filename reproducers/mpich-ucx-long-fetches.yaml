- name: mpich-ucx-long-fetches
  ranks: 2
  window: {flavor: create, type: long, init: 0}
  steps:
    - lock_all
    - by: 0
      repeat: 1000
      do: [get_accumulate: {to: 1, count: 8197, op: replace}, flush: 1]
    - unlock_all
