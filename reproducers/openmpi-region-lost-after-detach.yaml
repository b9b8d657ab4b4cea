- name: openmpi-region-lost-after-detach
  ranks: 2
  window: {flavor: dynamic, type: int, init: 0}
  steps:
    - attach: {at: 72000}
    - attach: {at: 0}
    - attach: {at: 71680}
    - detach: {at: 71680}
    - {epoch: fence, do: [{by: 0, put: {to: 1, at: 72000}}]}
