- name: openmpi-short-data-with-gaps
  ranks: 1
  window: {flavor: shared, comm: self, type: int, count: 3}
  steps:
    - epoch: fence
      do:
        - put: {to: 0, count: 3, origin_layout: {resized: {extent: 2}}, origin_count: 2}
