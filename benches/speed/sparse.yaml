- name: sparse::scale
  steps:
    - sparse: {generate: power_law, entries: ENTRIES, seed: 1, type: double}
    - coalesce: add
    - fill_cache
