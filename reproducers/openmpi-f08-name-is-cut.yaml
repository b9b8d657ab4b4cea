- name: openmpi-f08-name-is-cut
  ranks: 1
  window: {flavor: allocate, count: 1}
  steps:
    - set_name: halo
    - attrs: [name]
