- name: openmpi-allocate-with-spawned-ranks
  ranks: 2
  needs: spawned
  window: {flavor: allocate, type: int, count: 1}
  steps: [create, free]
