- name: mpich-accumulate-with-duplicated-type
  ranks: 1
  window: {flavor: create, type: int, comm: self, init: 0, memory: malloc}
  steps:
    - epoch: fence
      do:
        - accumulate: {to: 0, layout: {dup: {of: {vector: {count: 2, stride: 2}}}}}
