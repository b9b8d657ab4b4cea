- name: impi-short-puts-on-amd
  ranks: 4
  window: {flavor: create, memory: malloc, type: int}
  steps:
    - fence  # Without it, the put is in time in about half the runs.
    - {epoch: fence, do: [{by: 0, put: {to: 3}}]}
