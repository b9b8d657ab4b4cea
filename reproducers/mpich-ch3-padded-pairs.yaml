- name: mpich-ch3-padded-pairs
  ranks: 2
  window: {flavor: create, type: double_int, init: [0, 0]}
  steps:
    - {epoch: fence, do: [{by: 0, accumulate: {to: 1, op: replace, layout: {contiguous: {count: 18}}}}]}
