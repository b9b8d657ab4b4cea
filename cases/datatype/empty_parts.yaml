# Datatypes with parts that hold nothing.

- name: datatype::empty_parts::every_role
  spec: &spec [5.1.2, 12.3]
  matrix:
    calls: {moves: [put, get, rput, rget],
            updates: [accumulate, get_accumulate, raccumulate, rget_accumulate]}
    flavor: &flavors [create, allocate, shared, dynamic]
    # Each holds 4 elements.
    layout:
      first_block: {indexed: {at: [0, 3, 7], block: [0, 2, 2]}}
      last_block: {hindexed: {at: [1, 4, 30], block: [2, 2, 0]}}
      all_but_one_block: {indexed: {at: [0, 1, 2, 9], block: [0, 0, 4, 0]}}
      first_field: {struct: [{at: 0, block: 0}, {at: 2, block: 3}, {at: 6}]}
      middle_field: {struct: [{at: 0, block: 2}, {at: 2, block: 0}, {at: 4, block: 2}]}
      empty_contiguous:
        struct: [{at: 0, block: 2}, {at: 2, of: &nothing {contiguous: {count: 0}}},
                 {at: 4, block: 2}]
      empty_vector:
        struct: [{at: 0, of: &no_blocks {vector: {count: 2, block: 0, stride: 3}}},
                 {at: 1, block: 4}]
  quick:
    - {flavor: create, calls: moves}
    - {flavor: create,
       layout: [first_block, last_block, all_but_one_block, first_field, middle_field,
                                empty_contiguous]}
    - {flavor: allocate, layout: [first_block, middle_field]}
  window: &window {flavor: $flavor, type: int32}
  steps:
    - epoch: lock_all
      do:
        - for: {call: $calls}
          do:
            - $call: {to: next, at: apart, layout: $layout}
            - $call: {to: next, at: apart, count: 4, origin_layout: $layout}
            # MPIs differ on whether an empty part has bounds, so several copies are given theirs.
            - $call: {to: [next, self], at: apart, count: 2,
                      layout: &sized {resized: {extent: 11, of: $layout}},
                      origin_layout: *sized}

# Copies of a datatype that holds nothing move nothing, and the calls after them still work.
- name: datatype::empty_parts::nothing_else
  spec: *spec
  matrix:
    flavor: *flavors
    layout: {contiguous: *nothing, vector: *no_blocks,
             indexed: {indexed: {at: [1, 5], block: [0, 0]}}}
  quick: [{flavor: create}, {flavor: allocate, layout: contiguous}]
  window: {<<: *window, count: 16}
  steps:
    - for: {call: [put, get, accumulate, get_accumulate, rput, rget, raccumulate, rget_accumulate]}
      do:
        - epoch: lock
          do:
            - $call: {to: next, at: 1, count: 3, layout: $layout}
            - $call: {to: next, at: 8, count: 2}

# An origin may be shorter than its target, and so may be a datatype with one empty block.
- name: datatype::empty_parts::whole_origin
  spec: *spec
  profile: full
  matrix:
    call: [put, accumulate, raccumulate]
    flavor: [create, allocate]
  window: *window
  steps:
    - epoch: lock_all
      do:
        - $call: {to: next, at: apart, count: 2, origin_count: 0, absolute: origin}
