# Traffic while many objects are live, and while they come and go in any order.

- name: window::tables::windows_come_and_go
  spec: [12.2, 12.2.5]
  matrix:
    flavor: &flavors [create, allocate, shared, dynamic]
    sync: [fence, lock]
  quick: [{flavor: create, sync: lock}, {flavor: allocate, sync: fence}]
  windows: {a: &w {flavor: $flavor, count: 4}, b: *w, c: *w, d: *w, e: *w, f: *w, g: *w, h: *w,
            i: *w, j: *w, k: *w, l: *w}
  steps:
    - {for: {window: [a, b, c, d, e, f, g, h, i]}, do: &create [{window: $window, create: {}}]}
    - {for: {window: [e, a, i, c]}, do: &free [{window: $window, free: {}}]}
    - {for: {window: [j, k, l]}, do: *create}
    - &traffic
      epoch: $sync
      do:
        - for: {window: [b, d, f, j, k, l], call: [put, get]}
          do: [{window: $window, $call: {to: next, at: apart}}]
    - {for: {window: [h, g]}, do: *free}
    - *traffic
    - {for: {window: [k, b, l, d, j, f]}, do: *free}

# Making and freeing a window must not disturb an epoch that is open on another.
- name: window::tables::made_inside_an_epoch
  spec: [12.2, 12.5]
  matrix:
    flavor: *flavors
    sync: [fence, pscw, lock_all]
  quick: [{sync: lock_all}, {flavor: create}]
  windows: {old: *w, main: {flavor: $flavor}, new: *w}
  steps:
    - {for: {window: [old, main]}, do: *create}
    - window: main
      epoch: $sync
      do:
        - &calls {for: {call: [put, get, accumulate]}, do: [$call: {to: next, at: apart}]}
        - {window: new, create: {}}
        - {window: old, free: {}}
        - *calls
    - {window: new, epoch: fence, do: [put: {to: next}]}
    - {for: {window: [main, new]}, do: *free}

# The last idle window goes while every other has calls under way.
- name: window::tables::freed_inside_an_epoch
  spec: [12.2.5, 12.5]
  matrix:
    flavor: *flavors
    sync: [fence, pscw, lock, lock_all]
  quick: [{flavor: create, sync: [fence, lock]}, {flavor: allocate, sync: pscw}]
  windows: {idle: *w, main: {flavor: $flavor}}
  steps:
    - {for: {window: [idle, main]}, do: *create}
    - {window: main, epoch: $sync, do: [*calls, {window: idle, free: {}}]}
    - {window: main, epoch: $sync, do: [*calls]}
    - {window: main, free: {}}

- name: window::tables::regions_come_and_go
  spec: 12.2.4
  matrix:
    # Many to a page, and one to a page.
    order:
      close: [44, 8, 92, 0, 60, 24, 76, 16, 100, 52, 4, 84, 36, 68, 12, 96, 28, 56, 20, 88]
      falling: [20480, 18432, 16384, 14336, 12288, 10240, 8192, 6144, 4096, 2048, 0]
      across_pages: [5118, 1022, 9214, 3070, 7166, 2046, 8190, 4094, 6142]
    sync: [fence, lock_all]
  window: {flavor: dynamic, type: uint32}
  steps:
    - {for: {at: $order}, do: [attach: {at: $at, count: 4}]}
    - barrier
    - for: {call: [put, get, accumulate]}
      do:
        - {epoch: $sync, do: [{for: {at: $order}, do: [$call: {to: next, at: $at, count: 4}]}]}
    # Each region is used just after the one before it has gone.
    - for: {at: $order}
      do:
        - {epoch: $sync, do: [get: {from: next, at: $at, count: 4}]}
        - detach: {at: $at}
        - barrier

# More regions pass through the table than it holds at once, each at a new address.
- name: window::tables::regions_pass_by
  spec: 12.2.4
  matrix:
    resident: {below: 0, among: 35900, above: 72000}
    places:
      close: [4..73]
      paged: [1024, 2048, 3072, 4096, 5120, 6144, 7168, 8192, 9216, 10240, 11264, 12288, 13312,
              14336, 15360, 16384, 17408, 18432, 19456, 20480, 21504, 22528, 23552, 24576, 25600,
              26624, 27648, 28672, 29696, 30720, 31744, 32768, 33792, 34816, 35840, 36864, 37888,
              38912, 39936, 40960, 41984, 43008, 44032, 45056, 46080, 47104, 48128, 49152, 50176,
              51200, 52224, 53248, 54272, 55296, 56320, 57344, 58368, 59392, 60416, 61440, 62464,
              63488, 64512, 65536, 66560, 67584, 68608, 69632, 70656, 71680]
  quick: [{places: paged}]
  window: {flavor: dynamic, type: uint32}
  steps:
    - attach: {at: $resident, count: 2}
    - {for: {at: $places}, do: [attach: {at: $at}, detach: {at: $at}]}
    - attach: {at: 2000, count: 2}
    - barrier
    - {epoch: lock, do: [put: {to: next, at: $resident}, put: {to: next, at: 2000}]}
    - {for: {at: [2000, $resident]}, do: [detach: {at: $at}]}

# The origin has used the old region, and may remember it. The number of regions stays the same.
- name: window::tables::region_replaced
  spec: 12.2.4
  matrix:
    call: [put, get, accumulate, fetch_and_op, rget]
  window: {flavor: dynamic, type: uint32}
  steps:
    - attach: {at: 9000, count: 4}
    - lock_all
    - for: {at: [8, 0, 2000], count: [4, 3000, 9]}
      do:
        - attach: {at: $at, count: $count}
        - barrier
        - put: {to: next, at: $at, count: $count}
        - flush: next
        - $call: {to: next, at: $at}
        - $call: {to: next, at: 9000}
        - await: all
        - flush: next
        - barrier
        - sync
        - detach: {at: $at}
    - unlock_all
    - barrier
    - detach: {at: 9000}

# Attaching is local, so ranks may do different amounts of it. A free detaches what is left.
- name: window::tables::regions_differ_by_rank
  spec: [12.2.4, 12.2.5]
  matrix:
    owner: [0, last]
  window: {flavor: dynamic, type: uint32}
  steps:
    - {by: $owner, for: {at: &places [4000, 0, 2000, 16]}, do: [attach: {at: $at, count: 8}]}
    - barrier
    - for: {sync: [lock_exclusive, fence, pscw], call: [put, get]}
      do:
        - epoch: $sync
          do: [{by: [0], for: {at: *places}, do: [$call: {to: $owner, at: $at, count: 8}]}]

- name: window::tables::open_requests
  spec: 12.3.5
  matrix:
    call: [rput, rget, raccumulate, rget_accumulate]
    flavor: *flavors
    open: [300, 4200]
  quick: [{flavor: create, open: 300}]
  window: {flavor: $flavor, type: uint32}
  steps:
    - epoch: lock_all
      do:
        - {by: 0, $call: {to: next, at: apart, request: oldest}}
        - {by: 0, repeat: $open, do: [$call: {to: next, at: apart, request: many}]}
        - {by: 0, $call: {to: next, at: apart, request: newest}}
        - {by: 0, await: newest}
        - {by: 0, await: {requests: many, with: waitall}}
        - {by: 0, $call: {to: next, at: apart}}

- name: window::tables::keyvals
  spec: 7.7.3
  matrix:
    flavor: [create, allocate]
  quick: [{flavor: allocate}]
  windows: {first: *w, second: *w}
  steps:
    - for: {key: [1..70], window: [first, second]}
      do: [{window: $window, set_attr: {key: $key, value: $key}}]
    - {epoch: lock, do: [put: {to: next}]}
    - {for: {key: [35, 70, 1, 17, 33, 64, 65, 2, 69]}, do: [delete_attr: $key]}
    - for: {key: [1..70], window: [first, second]}
      do: [{window: $window, get_attr: $key}]
    - attrs: [base, size, disp_unit, flavor, model]

# Attaching and detaching need no lock, and leave the calls to other regions alone.
- name: window::tables::regions_change_inside_an_epoch
  spec: 12.2.4
  matrix:
    sync: [fence, pscw, lock, lock_exclusive]
    target: [next, self]
  window: {flavor: dynamic, type: uint32}
  steps:
    - {for: {at: [2048, 4096]}, do: [attach: {at: $at, count: 8}]}
    - barrier
    - epoch: $sync
      do:
        - put: {to: $target, at: 2048, count: 4}
        - attach: {at: 0, count: 8}
        - get: {from: $target, at: 2052, count: 2}
        - detach: {at: 4096}
        - accumulate: {to: $target, at: 2054, count: 2}
    - {epoch: lock, do: [put: {to: next, count: 8}]}
    - {for: {at: [2048, 0]}, do: [detach: {at: $at}]}

# The target's table of regions changes while an origin reads it.
- name: window::tables::regions_change_under_traffic
  spec: 12.2.4
  ranks: 2
  window: {flavor: dynamic, type: uint32}
  steps:
    - attach: {at: 8192}
    - barrier
    - lock_all
    - {by: 1, repeat: 1000, do: [attach: {at: 0}, detach: {at: 0}]}
    - {by: 0, repeat: 1000, do: [put: {to: 1, at: 8192, data: one}, flush: 1]}
    - unlock_all
    - barrier
    - detach: {at: 8192}
