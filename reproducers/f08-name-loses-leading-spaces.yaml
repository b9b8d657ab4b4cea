- name: f08-name-loses-leading-spaces
  ranks: 1
  window: {flavor: allocate, count: 1}
  steps:
    - set_name: " x"
    - attrs: [name]
