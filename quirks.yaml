# yaml-language-server: $schema=schemas/quirks.json
# Known faults and limits of MPI releases, one entry each. docs/quirks.md describes the format.
schema: 2
quirks:
  # MPICH and those that descend from it

  - id: mpich-attribute-replaced-twice
    aliases: [impi-attribute-replaced-twice, mvapich-attribute-replaced-twice]
    summary: >-
      Setting an attribute again adds a second one and runs no delete callback, if a key with a
      higher handle was set on the window before this key first was.
    effect: wrong-answer
    trigger: [{attribute: replaced}, {attribute: user, after: {attribute: replaced}}]
    affects: {vendor: [mpich, mvapich, impi]}
    witness: window::keyval_replaced::flavor=allocate
    avoid:
      - code: Keep one attribute on a window.
    rule: >-
      7.7.2 and 7.7.3: setting a key that has a value deletes that value first, with its callback.
    links: ["https://github.com/pmodels/mpich/pull/6935"]

  - id: mpich-attributes-changed-in-threads
    summary: >-
      When threads set or delete attributes of one window at once, each under a key of its own,
      attributes are lost or a call hangs.
    effect: [wrong-answer, crash, hang]
    trigger: {call: [MPI_Win_set_attr, MPI_Win_delete_attr], threads: spawned}
    spills: true
    flaky: true
    affects: {vendor: [mpich, mvapich, impi]}
    witness: sync::threads::attributes_changed
    avoid:
      - code: Let one thread at a time change a window's attributes.
    rule: &some_serial_order "11.6.1: concurrent calls from threads have the effect of some serial order."

  - id: mpich-windows-made-in-threads
    summary: Threads that make and free windows at the same time, over different communicators, can crash.
    effect: crash
    trigger: [{windows: '>0', threads: spawned}, {call: MPI_Win_free, threads: spawned}]
    flaky: true
    affects: [{vendor: mpich, versions: '>=4.1'}, {vendor: mvapich}]
    witness: sync::threads::many_windows_made_at_once::flavor=dynamic
    avoid:
      - code: Let one thread at a time make and free windows.
    rule: *some_serial_order
    note: It takes thousands of windows to be likely, and a core for each thread.

  - id: mpich-pscw-in-threads
    summary: Threads that run post-start epochs at once, each on an allocated window of its own, can hang.
    effect: hang
    trigger: {epoch: pscw, threads: spawned}
    flaky: true
    affects: {vendor: mpich, versions: '4.1'}
    witness: sync::threads::epochs_on_own_windows::flavor=allocate::sync=pscw
    avoid:
      - code: Let one thread run the epochs.
    rule: *some_serial_order

  - id: f08-name-loses-leading-spaces
    summary: Through Fortran's mpi_f08 module, MPI_Win_set_name drops the spaces at the start of a name.
    effect: wrong-answer
    message: 'the name: expected " '
    trigger: {call: MPI_Win_get_name, after: {call: MPI_Win_set_name}}
    affects: {vendor: [mpich, mvapich, openmpi], when: {variant: f08}}
    witness: window::name::flavor=allocate::comm=world
    avoid:
      - code: Start a name with another character.
    rule: "7.8: spaces at the start of a name count, and those at its end do not."
    unreported: true

  - id: mpich-pscw-early-post
    aliases: [mpich-pscw-early-post-4.0.2, impi-pscw-early-post, mvapich-pscw-early-post]
    summary: >-
      MPI_Win_start counts posts without looking at who sent them. If one for a later epoch has come
      as well as its own, it hangs; if only that one has, it starts too soon and a put can be lost.
    effect: [hang, wrong-data]
    trigger: {call: MPI_Win_start, group: changed, assert: '!nocheck'}
    spills: true
    affects:
      - {vendor: mpich, versions: '>=4.0.2', when: {device: ch4, ranks: '>1'}}
      - {vendor: [mvapich, impi], when: {ranks: '>1'}}
    witness: sync::pscw_early_post::flavor=create
    avoid:
      - code: Put a barrier between epochs whose groups differ.
    rule: >-
      12.5.2: a start matches one post from each rank of its group, as a receive from that rank
      would.
    unreported: true

  - id: mpich-lock-after-nocheck
    aliases: [mpich-lock-after-nocheck-4.0.2, mpich-nocheck-lock-on-self, impi-lock-after-nocheck,
              impi-nocheck-lock-on-self, mvapich-lock-after-nocheck, mvapich-nocheck-lock-on-self]
    summary: >-
      After MPI_Win_lock with MPI_MODE_NOCHECK, the same origin's next exclusive lock on that target
      is never released, and the lock after it hangs. The target may be a peer or the rank itself.
    effect: hang
    trigger:
      - {call: MPI_Win_lock, lock: exclusive, after: &nocheck {call: MPI_Win_lock,
         assert: nocheck}}
      - {epoch: lock, after: {call: MPI_Win_lock, lock: exclusive, after: *nocheck}}
    affects:
      - {vendor: mpich, versions: '>=4.0.2', when: {device: ch4}}
      - {vendor: [mvapich, impi]}
    witness: sync::lock_after_nocheck::flavor=allocate::first=lock_nocheck
    avoid:
      - code: Leave out MPI_MODE_NOCHECK.
    rule: "12.5.5: an assertion that is true does not change what a program means."
    unreported: true

  - id: mpich-short-int-fetch
    aliases: [mpich-short-int-fetch-4.0.2, impi-short-int-fetch, impi-padded-pairs-on-one-rank,
              mvapich-short-int-fetch]
    summary: >-
      MPI_Fetch_and_op of MPI_SHORT_INT returns only half of the index, with any operation, from the
      rank itself or from a peer of an allocated or shared window.
    effect: wrong-data
    trigger:
      - {call: MPI_Fetch_and_op, type: short_int, target: self}
      - {call: MPI_Fetch_and_op, type: short_int, target: local, flavor: [allocate, shared]}
    affects: {vendor: [mpich, mvapich, impi], path: {transport: [self, shm]}}
    witness: atomic::no_op::flavor=create::type=short_int
    avoid:
      - {env: {MPIR_CVAR_NOLOCAL: '1'}, vendor: [mpich, mvapich],
         note: &no_shm Shared memory is then off.}
      - {env: {I_MPI_FABRICS: ofi}, vendor: impi, note: *no_shm}
      - code: Use MPI_2INT.
    rule: >-
      6.9.4 and 12.3.4: the type is a C struct of a short and an int, and the call returns what the
      target held.
    unreported: true

  - id: mpich-base-alignment
    aliases: [impi-base-alignment, mvapich-base-alignment]
    summary: >-
      MPI_Win_allocate packs the parts of one host's ranks together, so a base is misaligned unless
      the sizes before it add up to a multiple of 16 bytes.
    effect: wrong-answer
    trigger: {call: MPI_Win_allocate, attribute: base, alignment: '<16'}
    affects:
      - {vendor: [mpich, mvapich], path: {transport: shm}}
      - {vendor: impi}
    witness: window::alignment::flavor=allocate::size=same
    avoid:
      - {env: {MPIR_CVAR_NOLOCAL: '1'}, vendor: [mpich, mvapich], note: *no_shm}
      - code: Make each rank's size a multiple of 16 bytes, and check the base.
    rule: &aligned_memory >-
      9.2 and 12.2.2: on each rank that asks for memory, it is aligned for every predefined type.
      MPI 4.0 added this.
    unreported: true

  - id: mpich-free-errors-abort
    aliases: [impi-free-errors-abort]
    summary: MPI_Errhandler_free refuses the MPI_ERRORS_ABORT that MPI_Win_get_errhandler returns.
    effect: error
    trigger: {call: MPI_Win_get_errhandler, errhandler: abort}
    affects:
      - {vendor: mpich, versions: '4.0.2'}
      - {vendor: impi, versions: '>=2021.11, <=2021.13'}
    witness: window::errhandler_abort
    avoid:
      - code: Do not free that handle.
    rule: "9.3: a handle from MPI_Win_get_errhandler should be freed with MPI_Errhandler_free."
    unreported: true

  - id: mpich-errors-abort
    summary: Setting MPI_ERRORS_ABORT on a window aborts.
    effect: crash
    trigger: {call: MPI_Win_set_errhandler, errhandler: abort}
    affects: {vendor: mpich, versions: '4.0.2'}
    witness: window::errhandler_abort
    avoid:
      - code: Use MPI_ERRORS_ARE_FATAL.
    rule: "9.3 and 9.3.2: it is a predefined handler since MPI 4.0, and a window may be given one."
    links: ["https://github.com/pmodels/mpich/issues/6028"]

  - id: mpich-rget-accumulate-result-type
    aliases: [impi-rget-accumulate-result-type]
    summary: >-
      MPI_Rget_accumulate with a basic origin type refuses a derived result type as not committed.
    effect: error
    message: MPI_ERR_TYPE
    trigger: {call: MPI_Rget_accumulate, result_layout: derived, origin_layout: '!derived'}
    affects:
      - {vendor: mpich, versions: '<=3.4.3'}
      - {vendor: impi, versions: '<=2021.11'}
    witness: rma::sizes::long_reply_with_gaps::call=rget_accumulate
    avoid:
      - code: Use MPI_Get_accumulate.
    rule: >-
      12.3.4 and 12.3.5: each of its datatypes may be predefined or derived, as in
      MPI_Get_accumulate.
    links: ["https://github.com/pmodels/armci-mpi/issues/55"]

  - id: mpich-rget-completes-early
    aliases: [mpich-rget-completes-early-remote, mvapich-rget-completes-early-remote]
    summary: >-
      Over UCX, the request of an MPI_Rget completes before the data is there, if either datatype
      has gaps or padding, is resized, or starts past its buffer's address.
    effect: wrong-data
    trigger:
      - {call: MPI_Rget, layout: [gaps, resized, displaced], completed_by: &waits [MPI_Wait, MPI_Test,
         MPI_Waitall, MPI_Testall, MPI_Waitany, MPI_Testany, MPI_Waitsome, MPI_Testsome]}
      - {call: MPI_Rget, type: [short_int, long_int, double_int, long_double_int],
         completed_by: *waits}
    affects:
      - {vendor: mpich, versions: '4.0.2', path: {netmod: ucx}}
      - {vendor: mpich, versions: '<=5.0.1', path: {netmod: ucx, transport: network}}
      - {vendor: mvapich, path: {netmod: ucx, transport: network}}
    witness: datatype::requests::call=rget::flavor=create::layout=column
    avoid:
      - {env: {MPIR_CVAR_CH4_NETMOD: ofi, MPIR_CVAR_CH4_OFI_ENABLE_RMA: '0'},
         note: The build must have both netmods.}
      - code: Flush as well, or use MPI_Get.
    rule: "12.3.5: once the request is complete, the data is in the origin buffer."
    links: ["https://github.com/pmodels/mpich/issues/7896",
            "https://github.com/pmodels/mpich/pull/7898"]

  - id: mpich-rget-completes-early-over-ofi
    summary: >-
      Over OFI, the request of an MPI_Rget completes before the data is there, if the origin's
      datatype has gaps or an empty part, and the target's has no gaps.
    effect: wrong-data
    trigger: {call: MPI_Rget, result_layout: [gaps, resized, empty_part], target: remote,
              completed_by: *waits}
    affects: {vendor: mpich, versions: '>=5.0.2', path: {netmod: ofi, transport: network}}
    witness: datatype::requests::call=rget::flavor=create::layout=column
    avoid:
      - {env: {MPIR_CVAR_CH4_OFI_ENABLE_RMA: '0'}}
      - code: Flush as well, or use MPI_Get.
    rule: "12.3.5: once the request is complete, the data is in the origin buffer."
    unreported: true

  - id: mpich-rput-completes-early
    summary: >-
      Over UCX, the request of an MPI_Rput completes before its buffer has been read, if the target's
      datatype has gaps. On a created window it needs a long datatype.
    effect: wrong-data
    trigger:
      - {call: MPI_Rput, target_layout: gaps, flavor: allocate, target: remote, completed_by: *waits}
      - {call: MPI_Rput, target_layout: gaps, count: '>2000', target: remote, completed_by: *waits}
    affects:
      - {vendor: mpich, versions: '<=5.0.1', path: {netmod: ucx, transport: network}}
      - {vendor: mvapich, path: {netmod: ucx, transport: network}}
    witness: datatype::thousands_of_blocks::call=rput::flavor=allocate::layout=blocks
    avoid:
      - code: Flush before the buffer is used again.
    rule: "12.3.5: once the request is complete, the origin buffer may be changed."

  - id: mpich-requests-over-tcp
    summary: Over OFI, an MPI_Rput or MPI_Rget whose origin datatype has gaps crashes.
    effect: crash
    trigger:
      - {call: MPI_Rput, origin_layout: [gaps, resized], target: remote}
      - {call: MPI_Rget, result_layout: [gaps, resized], target: remote}
    affects:
      - {vendor: mpich, versions: '>=4.3.2, <=5.0.1', path: {netmod: ofi, transport: network}}
      - {vendor: mvapich, path: {netmod: ofi, transport: network}}
    witness: datatype::requests::call=rput::flavor=create::layout=column
    avoid:
      - {env: {MPIR_CVAR_CH4_OFI_ENABLE_RMA: '0'}}
      - code: Use MPI_Put and MPI_Get.
    rule: >-
      12.3 and 12.3.5: any datatype may describe the origin's buffer, as in MPI_Put and MPI_Get.
    links: ["https://github.com/pmodels/mpich/issues/7890"]

  - id: mpich-long-padded-pairs
    aliases: [mvapich-long-padded-pairs]
    summary: >-
      A get-accumulate of a pair type that has padding returns wrong pairs past the first 16 KiB of
      data, on a peer's created or dynamic window or in a job of one rank.
    effect: [wrong-data, error]
    trigger:
      call: &fetches [MPI_Get_accumulate, MPI_Rget_accumulate]
      type: &padded [short_int, long_int, double_int, long_double_int]
      bytes: '>16000'
    affects:
      - {vendor: mpich, versions: '>=4.1', path: {transport: [self, shm]}}
      - {vendor: mvapich, path: {transport: [self, shm]}}
    witness: rma::sizes::long_pairs::type=double_int
    avoid:
      - {env: {MPIR_CVAR_NOLOCAL: '1'}, note: *no_shm}
      - code: Use MPI_2INT or MPI_FLOAT_INT.
    rule: &pairs_are_structs >-
      6.9.4 and 12.3.4: a pair type is laid out as a C struct of its value and index, and an
      accumulate acts on each such element.
    unreported: true

  - id: mpich-long-reply-with-gaps
    aliases: [mvapich-long-reply-with-gaps]
    summary: >-
      A get-accumulate of 32-byte elements into a buffer with gaps, or into MPI_BOTTOM, returns wrong
      values or a request in error, from about 32 KiB on; in MPICH 5, from about 16 KiB. It needs a
      peer's created or dynamic window, or a job of one rank.
    effect: [wrong-data, error]
    trigger:
      {call: *fetches, type: c_long_double_complex, result_layout: [gaps, absolute], bytes: '>16000'}
    affects:
      - {vendor: mpich, versions: '>=4.1', path: {transport: [self, shm]}}
      - {vendor: mvapich, path: {transport: [self, shm]}}
    witness: rma::sizes::long_reply_with_gaps::call=get_accumulate
    avoid:
      - {env: {MPIR_CVAR_NOLOCAL: '1'}, note: *no_shm}
      - {env: {MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE: '262144'}, vendor: mpich,
         note: It only moves the limit.}
      - code: Fetch at most 500 elements in one call.
    rule: >-
      12.3.4: the result's datatype may be derived from the same predefined type, and gets what the
      target held.
    unreported: true

  - id: mvapich-long-reply
    aliases: [mvapich-long-reply-on-one-rank]
    summary: >-
      On a peer's created or dynamic window, a get-accumulate of about 32 KiB or more of 32-byte
      elements fails an assertion. So does such a get with a derived target datatype.
    effect: crash
    trigger:
      - {call: *fetches, type: &widest [c_long_double_complex, long_double_int], bytes: '>32000'}
      - {call: [MPI_Get, MPI_Rget], type: *widest, target_layout: derived, bytes: '>32000'}
    affects: {vendor: mvapich, path: {transport: [self, shm]}}
    witness: rma::sizes::long_reply::call=get_accumulate
    avoid:
      - {env: {MPIR_CVAR_NOLOCAL: '1'}, note: *no_shm}
      - code: Fetch at most 500 elements in one call.
    rule: "12.3.2 and 12.3.4: the data must fit the window and the buffer. No other limit is set."

  - id: mpich-struct-with-empty-part
    summary: >-
      An accumulate refuses a struct, at the origin or the target, if one of its fields is a derived
      datatype that holds nothing. Before MPICH 4.2.3 it crashes or loses the update. A field with a
      block length of 0 is accepted. MPI_Accumulate also refuses an origin that is all such a datatype,
      unless its target is empty too.
    effect: [error, crash, wrong-data]
    trigger:
      call: &updates [MPI_Accumulate, MPI_Get_accumulate, MPI_Raccumulate, MPI_Rget_accumulate]
      layout: empty_part
    affects: {vendor: [mpich, mvapich, impi]}
    witness: datatype::empty_parts::every_role::calls=updates::flavor=create::layout=empty_contiguous
    avoid:
      - code: Leave the field out, or give it a block length of 0 and a predefined type.
    rule: >-
      12.3.4: a derived datatype will do if all its basic components are of one predefined type. An
      empty field adds none (5.1.2).
    unreported: true

  - id: mpich-shorter-origin
    summary: >-
      An accumulate whose origin holds fewer elements than its target updates all of the target's,
      with what lies past the origin's data. A long one can crash. Over OFI, a put does the same.
    effect: [wrong-data, crash]
    trigger:
      - {call: [MPI_Accumulate, MPI_Raccumulate], origin_layout: shorter}
      - {origin_layout: shorter, target: remote}
    spills: true
    affects: {vendor: [mpich, mvapich], when: {device: ch4}}
    witness: rma::shorter_origin::call=accumulate::flavor=allocate
    avoid:
      - &equal_lengths {code: Give both sides the same number of elements.}
    rule: &as_a_message >-
      12.3.1, 12.3.2 and 12.3.4: the data moves as in a send and a receive. It must fit the side
      that receives it, and the rest of that side stays as it is (3.2.4).

  - id: mpich-longer-result
    summary: >-
      A get-accumulate from a peer's created or dynamic window overwrites all of a result buffer that
      is longer than the target's data. MVAPICH aborts. Over a network, a get does the same.
    effect: [wrong-data, crash]
    trigger: [{call: *fetches, result_layout: longer}, {result_layout: longer, target: remote}]
    spills: true
    affects:
      - {vendor: mpich, versions: '4.1', path: {transport: self},
         witness: 'rma::longer_result::call=get_accumulate::flavor=create::layout=vector'}
      - {vendor: [mpich, mvapich]}
    witness: rma::longer_result::call=get_accumulate::flavor=create::layout=plain
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: mpich-ch3-unequal-lengths
    summary: >-
      On a peer's created or dynamic window, a put with a shorter origin crashes or hangs, and a get
      into a longer buffer overwrites all of it or hangs.
    effect: [wrong-data, error, crash, hang]
    trigger: {layout: [shorter, longer], target: other}
    spills: true
    affects: {vendor: mpich, when: {device: ch3}}
    witness: rma::longer_result::call=get::flavor=create::layout=plain
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: mpich-ch3-padded-pairs
    summary: >-
      On a peer's created or dynamic window, an accumulate of pairs that have padding crashes, hangs or
      leaves wrong values: from 16 pairs with a derived target datatype, and past 256 KiB with any.
    effect: [crash, hang, wrong-data]
    trigger:
      - {target_layout: derived, count: '>=16', <<: &sent_pairs {type: *padded, op: [maxloc, minloc,
         replace], target: other, flavor: [create, dynamic]}}
      - {bytes: '>262144', <<: *sent_pairs}
    affects: {vendor: mpich, when: {device: 'ch3:nemesis'}}
    witness: datatype::pair_ops::op=maxloc::type=double_int
    avoid:
      - code: Use MPI_2INT or MPI_FLOAT_INT, or MPI_Win_allocate.
    rule: *pairs_are_structs

  - id: mpich-wide-displacement-unit
    summary: >-
      The large-count calls keep only 32 bits of a displacement unit, so data goes to the wrong place
      and MPI_Win_shared_query_c gives the wrong unit. MVAPICH aborts when the window is made.
    effect: [wrong-data, wrong-answer, crash]
    trigger: {disp_unit: '>2147483647'}
    spills: true
    affects: {vendor: [mpich, mvapich]}
    witness: window::shared_query_of_a_wide_unit::unit=4294967304
    avoid:
      - code: Use a unit of 1, and larger displacements.
    rule: "12.2.1 and 12.2.3: in the large-count calls the unit is an MPI_Aint."
    links: ["https://github.com/mpi-forum/mpi-issues/issues/706"]

  - id: mpich-out-of-windows
    summary: When a rank has about 2,046 windows, making another crashes and returns no error.
    effect: crash
    trigger: {windows: '>2000'}
    affects: {vendor: [mpich, mvapich], when: {device: ch4}}
    witness: resource::out_of_windows::flavor=allocate::comm=self
    avoid:
      - code: Keep fewer than 2,000 windows and communicators at once.
    rule: &a_defect None. The standard sets no limits on resources, so this is a defect and no violation.

  - id: mpich-shared-window-with-spawned-ranks
    summary: >-
      A shared window cannot be made over ranks of which one has spawned another, though
      MPI_Comm_split_type puts them together.
    effect: error
    trigger: {call: MPI_Win_allocate_shared, comm: spawned}
    affects: [{vendor: mpich, versions: '>=4.3'}, {vendor: mvapich}]
    witness: window::over_spawned_ranks::comm=world::flavor=shared
    avoid:
      - code: Start all ranks with the launcher, or use MPI_Win_allocate.
    rule: "7.4.2 and 12.2.3: the ranks of a split by MPI_COMM_TYPE_SHARED can make a shared window."
    links: ["https://github.com/pmodels/mpich/issues/6603"]

  - id: mpich-accumulates-leak
    summary: Each accumulate on an allocated or shared window leaks 128 bytes of the heap.
    effect: leak
    message: &leaks each turn leaks
    trigger: {call: *updates, flavor: [allocate, shared], nth: '>=400'}
    affects: {vendor: [mpich, mvapich], when: {device: ch4}}
    witness: resource::steady_calls::call=accumulate::flavor=allocate::layout=plain
    rule: *a_defect

  - id: mpich-derived-targets-leak
    summary: >-
      Each call with a derived target datatype on a peer's created or dynamic window leaks 64 bytes
      of the heap. Over a network, so does one on an allocated window.
    effect: leak
    message: *leaks
    trigger:
      - {target_layout: derived, target: other, flavor: [create, dynamic], nth: '>=400'}
      - {target_layout: derived, target: remote, nth: '>=400'}
    flaky: true
    affects: {vendor: [mpich, mvapich], when: {device: ch4}}
    witness: resource::steady_calls::call=put::flavor=create::layout=vector
    avoid:
      - code: Make one call for each contiguous block.
    rule: *a_defect

  - id: mpich-ucx-transfers-leak
    summary: >-
      Over UCX, a flush, or the end of an epoch or a window, can leak about 200 bytes of the heap.
    effect: leak
    message: *leaks
    trigger: [{count: '>0', target: remote, nth: '>=300'}, {call: MPI_Win_free, nth: '>=72'}]
    flaky: true
    affects: {vendor: [mpich, mvapich], path: {netmod: ucx, transport: network}}
    witness: resource::steady_calls::call=put::flavor=create::layout=plain
    rule: *a_defect

  - id: mpich-ucx-long-fetches
    summary: Over UCX, a get-accumulate that is long enough for a rendezvous can free a buffer twice.
    effect: crash
    trigger: {call: *fetches, target: remote, bytes: '>16384'}
    spills: true
    flaky: true
    affects: {vendor: mpich, versions: '>=5.0.2', path: {netmod: ucx, transport: network}}
    witness: rma::long_runs::long_fetches::flavor=allocate
    avoid:
      - {env: {UCX_RNDV_THRESH: inf}, note: Long messages are then copied.}
    rule: "12.3.4: a get-accumulate may be of any length."
    links: ["https://github.com/pmodels/mpich/issues/7981"]
    note: >-
      It depends on timing, and on the protocol that UCX picks. It has shown within a host whose TCP
      devices include a virtio card, and not between network namespaces. The C program fails when that
      host is busy. The report has it on MPICH 4.3 over InfiniBand.

  - id: mpich-real-is-integer
    summary: Accumulates compute on MPI_REAL as if it were an integer.
    effect: wrong-data
    trigger: {op: [sum, prod, max, min], type: real}
    affects: {vendor: mpich, versions: '>=5.0.0, <=5.0.1'}
    witness: atomic::foreign_ops::flavor=create::op=sum::type=real
    avoid:
      - code: Use MPI_REAL4.
    rule: &usual_meaning >-
      6.9.2 and 12.3.4: an accumulate takes this operation on this type. The text only names the
      operation; that it has its usual meaning on the type's values is our reading.
    links: ["https://github.com/pmodels/mpich/issues/7911"]

  - id: mpich-unsigned-max-min
    summary: MPI_MAX and MPI_MIN compare unsigned integers as if they had a sign.
    effect: wrong-data
    trigger: {op: [max, min], type: [uint8, uint16, uint32, uint64]}
    affects: {vendor: mpich, versions: '4.0.2', path: {netmod: ucx}}
    witness: atomic::ops::flavor=create::op=max::type=unsigned_long
    avoid:
      - code: Keep the top bit clear, or use a signed type.
    rule: *usual_meaning
    links: ["https://github.com/pmodels/mpich/issues/6083"]

  - id: mpich-ucx-unaligned-base
    summary: >-
      If the base of a created or allocated window is not a multiple of 16, RMA calls reach the
      wrong place in it.
    effect: [wrong-data, wrong-answer]
    trigger: {flavor: [create, allocate], alignment: '<16'}
    spills: true
    affects: {vendor: mpich, versions: '4.0.2', path: {netmod: ucx}}
    witness: rma::whole_window::flavor=allocate::count=3
    avoid:
      - code: Make each rank's size, and the base of a created window, a multiple of 16 bytes.
    rule: "12.3.1: the target address is the base plus the displacement."
    links: ["https://github.com/pmodels/mpich/issues/6110"]

  - id: mpich-testall-in-status
    summary: MPI_Testall on the requests of RMA operations returns MPI_ERR_IN_STATUS.
    effect: error
    trigger: {call: MPI_Testall}
    affects: {vendor: mpich, versions: '<=3.2.1'}
    witness: sync::requests::call=rput::flavor=create::with=testall
    avoid:
      - code: Use MPI_Test or MPI_Waitall.
    rule: "12.3.5: the test and wait calls take such requests, also several at once."
    links: ["https://github.com/pmodels/mpich/issues/2880"]

  - id: mpich-ch3-threads-flush
    summary: >-
      MPI_Win_flush can hang while other threads accumulate to the same target and flush it too.
    effect: hang
    trigger: {call: MPI_Win_flush, threads: spawned}
    flaky: true
    affects: {vendor: mpich, when: {device: ch3, ranks: '>1'}}
    witness: sync::threads::tickets::flavor=create
    avoid:
      - code: Let one thread flush.
    rule: "11.6.1: a call that blocks stops only its own thread, and ends once it can."
    links: ["https://github.com/pmodels/mpich/pull/4968"]

  - id: mpich-pscw-zero-count-self
    summary: >-
      After a fence without MPI_MODE_NOSUCCEED, MPI_Win_complete hangs if the start's group is the
      rank alone. Counts of 0 play no part.
    effect: hang
    trigger: {call: MPI_Win_complete, group: self, after: {call: MPI_Win_fence,
              assert: '!nosucceed'}}
    affects: {vendor: mpich, versions: '>=3.4.1, <=4.0.3', when: {device: [ch3, 'ch4:ofi']}}
    witness: rma::zero_count::flavor=create::comm=self
    avoid:
      - code: Give the last fence MPI_MODE_NOSUCCEED.
    rule: &idle_fence >-
      12.5.1 and 12.5.2: a fence opens an epoch only if RMA calls and another fence follow, and an
      epoch whose posts have been made must complete.
    unreported: true

  - id: mpich-ch3-pscw-after-fence
    summary: >-
      On a created or dynamic window, a post-start epoch can hang after a fence without
      MPI_MODE_NOSUCCEED. So can one on any window of three or more ranks, or over spawned ranks.
    effect: hang
    trigger:
      - {call: MPI_Win_complete, flavor: [create, dynamic], after: &open_fence {call: MPI_Win_fence,
         assert: '!nosucceed'}}
      - {call: MPI_Win_complete, comm: spawned, after: *open_fence}
      - {call: MPI_Win_complete, comm_size: '>2', after: *open_fence}
    affects: {vendor: mpich, when: {device: ch3}}
    witness: window::tables::regions_differ_by_rank::owner=last
    avoid:
      - code: Give the last fence MPI_MODE_NOSUCCEED.
        note: It does not always help with three or more ranks.
      - code: Use one window for fences, and another for post-start epochs.
    rule: *idle_fence

  - id: mpich-no-op-without-origin
    summary: >-
      MPI_Rget_accumulate with MPI_NO_OP crashes if the origin's datatype is MPI_DATATYPE_NULL.
    effect: crash
    trigger: {call: MPI_Rget_accumulate, op: no_op}
    affects: {vendor: mpich, versions: '<=4.0.3'}
    witness: atomic::no_op_without_origin::call=rget_accumulate::flavor=allocate
    avoid:
      - code: Pass the result's datatype for the origin too.
    rule: "12.3.4: with MPI_NO_OP, the origin's buffer, count and datatype are ignored."

  - id: mpich-accumulate-with-duplicated-type
    summary: >-
      An accumulate updates the wrong elements if its target datatype has gaps and holds one from
      MPI_Type_dup.
    effect: wrong-data
    trigger: {call: *updates, target_layout: dup}
    spills: true
    affects: {vendor: mpich, versions: '<=3.2.1'}
    witness: datatype::descriptions::deep::flavor=create::layout=10_levels
    avoid:
      - code: Use the datatype that was duplicated.
    rule: "12.3.4: any derived datatype of one predefined type may describe each side."

  - id: mpich-ch3-long-descriptions
    summary: A call whose target datatype has thousands of irregular blocks crashes or hangs.
    effect: [crash, hang]
    trigger: {target_layout: indexed, count: '>4000', flavor: [create, dynamic]}
    affects: {vendor: mpich, versions: '<=3.3.2'}
    witness: datatype::thousands_of_blocks::call=put::flavor=create::layout=indexed
    avoid:
      - code: Put fewer blocks in a call.
    rule: "12.3.1: any datatype may describe the target, and no limit is set on its description."

  - id: mpich-shared-windows-on-linux
    summary: On a shared window of one rank, a query for MPI_PROC_NULL gives a size of 0.
    effect: wrong-answer
    trigger: {call: MPI_Win_shared_query, target: proc_null, comm_size: 1}
    affects: {vendor: mpich, versions: '>=4.2.0, <4.2.3'}
    witness: window::shared_query_proc_null_alone
    avoid:
      - code: Query rank 0.
    rule: "12.2.3: it gives the part of the lowest rank whose size is not 0."
    links: ["https://github.com/pmodels/mpich/issues/6994"]
    note: mpi4py skips shared windows on MPICH 4.2, most likely for this.

  - id: mpich-no-shared-window-when-remote
    aliases: [mvapich-no-shared-window-when-remote]
    summary: Ranks that are told to treat each other as remote cannot make a shared window.
    effect: [limit, error]
    trigger: {call: MPI_Win_allocate_shared, comm: '!shared', comm_size: '>1'}
    affects: {vendor: [mpich, mvapich], path: {transport: network}, when: {device: ch4}}
    witness: window::shared_without_split::flavor=shared::comm=world
    avoid:
      - code: Make the window over MPI_Comm_split_type.
    rule: "12.2.3: the user must give a communicator whose ranks can share memory."
    links: ["https://github.com/pmodels/mpich/pull/6778"]

  - id: mpich-ch3-sock-shared-world
    summary: >-
      Over ranks that MPI_Comm_split_type keeps apart, a shared window is made, and a query for a
      peer's part returns the caller's own.
    effect: [limit, wrong-data]
    trigger: {flavor: shared, comm: '!shared', comm_size: '>1'}
    spills: true
    affects: {vendor: mpich, when: {device: 'ch3:sock', ranks: '>1'}}
    witness: window::shared_without_split::flavor=shared::comm=world
    avoid:
      - code: Make the window over MPI_Comm_split_type.
    rule: "12.2.3: the user must give a communicator whose ranks can share memory."
    links: ["https://github.com/pmodels/mpich/issues/6729"]

  - id: mpich-alignment-hint-ignored
    aliases: [mvapich-alignment-hint-ignored]
    summary: The base does not have the alignment that mpi_minimum_memory_alignment asks for.
    effect: limit
    trigger: {attribute: base, hint: mpi_minimum_memory_alignment}
    flaky: true
    affects: {vendor: [mpich, mvapich]}
    witness: window::advisory::alignment_hint::flavor=allocate
    avoid:
      - code: Align inside a larger window.
    rule: "12.2.2: it is a hint."

  - id: mpich-empty-part-is-null
    aliases: [impi-empty-part-is-null, mvapich-empty-part-is-null]
    summary: The base of an empty rank's part of a shared window is null.
    effect: limit
    trigger: {call: MPI_Win_shared_query, window_bytes: 0}
    affects: {vendor: [mpich, mvapich, impi]}
    witness: window::advisory::empty_part_has_address::flavor=shared
    avoid:
      - code: Query MPI_PROC_NULL for the start of the memory.
    rule: "12.2.3: parts are contiguous, but an empty one need not have an address."

  # Intel MPI alone

  - id: impi-padded-pairs
    aliases: [impi-padded-pairs-2021.1.0, impi-padded-pairs-over-ofi]
    summary: >-
      On a peer's created or dynamic window, or on any with shared memory off, an accumulate of
      MPI_SHORT_INT, and a get-accumulate of two or more of another pair type that has padding,
      leaves wrong pairs. Up to 2021.6, so does a fetch of MPI_SHORT_INT with MPI_NO_OP.
    effect: wrong-data
    trigger:
      - {op: [maxloc, minloc, replace, no_op], type: short_int}
      - {call: *fetches, op: '!no_op', type: *padded, count: '>1'}
    affects: {vendor: impi}
    witness: atomic::ties::op=maxloc::type=short_int
    avoid:
      - code: Use MPI_2INT or MPI_FLOAT_INT.
    rule: *pairs_are_structs

  - id: impi-padded-pairs-in-origin-layout
    summary: >-
      An accumulate whose origin datatype is derived from a pair type that has padding gets every
      pair but the first wrong, on the rank itself or on a peer of an allocated or shared window.
    effect: wrong-data
    trigger:
      - {call: *updates, type: *padded, origin_layout: derived, target: self}
      - {call: *updates, type: *padded, origin_layout: derived, target: local,
         flavor: [allocate, shared]}
    affects:
      - {vendor: impi, versions: '>=2021.8', path: {transport: [self, shm]}}
      - {vendor: mpich, versions: '<=4.0.3'}
    witness: datatype::bounds::of_pairs::calls=updates::flavor=allocate::type=double_int
    avoid:
      - code: Copy the pairs to an array, and pass the predefined type for the origin.
    rule: *pairs_are_structs

  - id: impi-shorter-origin
    summary: >-
      On a peer's created or dynamic window, a put whose origin holds fewer elements than its target
      datatype with gaps overwrites all of the target's. The oldest releases refuse every such put,
      and let an accumulate read past its origin.
    effect: [wrong-data, error]
    trigger: {origin_layout: shorter}
    spills: true
    affects: {vendor: impi}
    witness: rma::shorter_origin_into_gaps::call=put::flavor=create
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: impi-longer-result
    summary: >-
      A fetch from a peer's created or dynamic window into a buffer that is longer than the target's
      data fills all of it. The oldest releases refuse such a get, on any window.
    effect: [wrong-data, error]
    trigger: {result_layout: longer}
    spills: true
    affects:
      - {vendor: impi, versions: '>=2021.10, <2021.16', path: {transport: self},
         witness: 'rma::longer_result::call=get_accumulate::flavor=create::layout=plain'}
      - {vendor: impi}
    witness: rma::longer_result::call=get::flavor=create::layout=plain
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: impi-flush-of-shared-put
    summary: On a shared window, a put is not yet in the target's part when its flush returns.
    effect: wrong-data
    trigger: {call: MPI_Put, flavor: shared, target: other, completed_by: MPI_Win_flush}
    spills: true
    flaky: true
    affects: {vendor: impi, versions: '<2021.6'}
    witness: sync::arrival::by_loads::flavor=shared::call=put
    avoid:
      - code: Store to the peer's part, or use MPI_Accumulate with MPI_REPLACE.
    rule: "12.5.4: after a flush the operation is complete at the origin and at the target."

  - id: impi-requests-with-long-descriptions
    summary: >-
      The wait for a request whose datatype has thousands of blocks can return MPI_ERR_INTERN, or hang.
    effect: [error, hang]
    message: MPI_ERR_INTERN|no end after
    trigger: {call: [MPI_Rput, MPI_Rget, MPI_Raccumulate, MPI_Rget_accumulate], layout: gaps,
              count: '>2000'}
    flaky: true
    spills: true
    affects: {vendor: impi, versions: '<2021.6'}
    witness: datatype::thousands_of_blocks::call=rput::flavor=allocate::layout=blocks
    avoid:
      - code: Use the calls that have no request.
    rule: "12.3 and 12.3.5: any datatype may describe either side."

  - id: impi-freed-communicator
    summary: >-
      Once the window's communicator has been freed, a lock crashes on every kind of window, and so
      does a fence or post-start epoch with a put on a created or dynamic one.
    effect: crash
    trigger: {comm: freed, epoch: [fence, pscw, lock, lock_all]}
    spills: true
    affects: {vendor: impi}
    witness: window::outlives_its_communicator::flavor=create::comm=dup
    avoid:
      - code: Free the communicator after the window.
    rule: >-
      7.4.3: freeing a communicator only marks it, and it lasts while anything refers to it. That a
      window is such a reference is our reading.

  - id: impi-alignment-hint
    summary: >-
      With the hint mpi_minimum_memory_alignment, making a window fails or crashes, or a put to an
      allocated or shared window lands in the wrong place. The last needs a size that is not a
      multiple of the alignment.
    effect: [wrong-data, error, crash]
    trigger: {call: [MPI_Win_create, MPI_Win_allocate, MPI_Win_allocate_shared,
              MPI_Win_create_dynamic], hint: mpi_minimum_memory_alignment}
    spills: true
    flaky: true
    affects: {vendor: impi, versions: '>=2021.15'}
    witness: window::info_at_creation::flavor=allocate::hint=alignment
    avoid:
      - code: Leave the hint out, and align inside a larger window.
    rule: >-
      9.2, 12.2.2 and 12.2.7: the hint asks where the memory starts, and may be ignored. That it may
      change nothing else is our reading.

  - id: impi-shared-query-flavor
    summary: >-
      MPI_Win_shared_query refuses a created or allocated window, though the library declares MPI
      4.1.
    effect: error
    trigger: {call: MPI_Win_shared_query, flavor: [create, allocate]}
    affects: {vendor: impi, versions: '>=2021.16'}
    witness: window::shared_query_unshared::flavor=allocate
    avoid:
      - {env: {I_MPI_COMPATIBILITY: mpi-4.1}}
    rule: >-
      12.2.3: since MPI 4.1 it takes those windows, and gives size 0 for memory that is not shared.
    links: ["https://github.com/mpi4py/mpi4py/issues/665"]

  - id: impi-abi-errors-return-aborts
    summary: >-
      In the standard ABI, the library and its header swap MPI_ERRORS_RETURN with MPI_ERRORS_ABORT.
      A program that was built with another header aborts at an error that it meant to handle.
    effect: crash
    trigger:
      - {call: MPI_Win_call_errhandler, errhandler: '!custom'}
      - {call: MPI_Win_shared_query, flavor: [create, allocate]}
    affects: {vendor: impi, versions: '>=2021.17', when: {variant: abi}}
    witness: window::errhandler_call::flavor=allocate
    avoid:
      - code: Build with Intel's own header, or set a handler of your own.
    rule: "MPI 5.0, Annex A.1.1: MPI_ERRORS_ABORT is 322, and MPI_ERRORS_RETURN is 323."
    links: ["https://github.com/pmodels/mpich/pull/7633"]
    note: The queries return an error for impi-shared-query-flavor, which this makes an abort.

  - id: impi-dynamic-window-size
    aliases: [impi-dynamic-window-size-over-ofi]
    summary: MPI_WIN_SIZE of a dynamic window is -1.
    effect: wrong-answer
    trigger: {call: MPI_Win_get_attr, attribute: size, flavor: dynamic}
    affects:
      - {vendor: impi, versions: '<=2021.8'}
      - {vendor: impi, versions: '>=2021.19', path: {transport: network}}
    witness: window::attributes::flavor=dynamic::comm=self
    avoid:
      - code: Ask for MPI_WIN_CREATE_FLAVOR first.
    rule: "12.2.6: it is 0 for a dynamic window."
    links: ["https://github.com/pmodels/mpich/issues/5148"]
    note: On 2021.19 it was seen with libfabric 1.17; a C program passes with libfabric 2.

  - id: impi-window-info
    summary: >-
      MPI_Win_set_info refuses the mpi_minimum_memory_alignment of 1 that MPI_Win_get_info returns,
      so setting a window's info to its own fails.
    effect: error
    trigger: {call: MPI_Win_set_info}
    affects: {vendor: impi, versions: '2021.15.0'}
    witness: window::info_echo::flavor=allocate::comm=self
    avoid:
      - code: Set only the keys that you mean to change.
    rule: >-
      9.2 and 12.2.7: the hint takes a power of two, and an MPI may ignore any hint. That it may not
      refuse a valid one is our reading.
    note: mpi4py skips releases up to 2021.17.0 for it.

  - id: impi-shared-windows-over-ofi
    summary: >-
      With shared memory off, a shared window is made, and a put or get to a peer on it crashes or
      hangs.
    effect: [wrong-data, error, crash, hang]
    trigger: {flavor: shared, target: other}
    spills: true
    skip: true
    affects: {vendor: impi, versions: '>=2021.19', path: {transport: network}}
    witness: rma::whole_window::flavor=shared::count=511
    avoid:
      - code: Use MPI_Win_allocate, or leave I_MPI_FABRICS at its default.
    rule: "12.2.3: every rank of a shared window may use it for RMA operations."
    note: >-
      Seen with libfabric 1.17; a C program passes with libfabric 2. Hundreds of tests would each
      end a launch, so they are skipped.

  - id: impi-shared-windows-on-amd
    summary: On AMD processors, RMA on a shared window crashes, hangs or moves nothing.
    effect: [wrong-data, crash, hang]
    trigger: {flavor: shared, target: other}
    spills: true
    skip: true
    affects: {vendor: impi, versions: '>=2021.6, <2021.10', when: {cpu: amd, ranks: '>1'}}
    witness: rma::whole_window::flavor=shared::count=511
    avoid:
      - {env: {I_MPI_FABRICS: 'shm:ofi'}}
    rule: "12.2.3: every rank of a shared window may use it for RMA operations."
    note: >-
      Under QEMU, the processor's vendor string alone decides it. Nearly 200 tests would each end a
      launch, so they are skipped.

  - id: impi-lock-with-spawned-ranks
    summary: A lock epoch hangs on a window over ranks of which one has spawned another.
    effect: hang
    trigger: {comm: spawned, epoch: [lock, lock_all]}
    spills: true
    affects: {vendor: impi, versions: '<2021.16'}
    witness: window::over_spawned_ranks::comm=world::flavor=create
    avoid:
      - code: Use fences, or start all ranks with the launcher.
    rule: &any_communicator "11.8 and 12.2: a window may be made over any intra-communicator, a merged one too."

  - id: impi-short-puts-on-amd
    summary: >-
      On AMD processors, on a window of four or more ranks of one host, a put of up to 64 bytes
      between some pairs of ranks has not arrived when its fence or flush returns.
    effect: wrong-data
    trigger: {call: MPI_Put, bytes: '<=64', target: local, comm_size: '>3',
              completed_by: [MPI_Win_fence, MPI_Win_flush]}
    affects: {vendor: impi, versions: '>=2021.6, <2021.10', when: {cpu: amd, ranks: '>1'}}
    witness: rma::uneven::short_calls_between_all::flavor=create::call=put::sync=fence
    avoid:
      - {env: {I_MPI_FABRICS: 'shm:ofi'}}
    rule: "12.5.1 and 12.5.4: a fence or a flush completes the operation at its target."
    note: Other makers' processors were not tried with four ranks.

  - id: impi-ranks-hold-other-windows
    summary: >-
      On AMD processors, RMA on a new window hangs or crashes if one rank had more windows of its own
      than another when it was made.
    effect: [hang, crash]
    trigger: {comm: self, windows: '>1'}
    spills: true
    affects: {vendor: impi, versions: '>=2021.6, <2021.10', when: {cpu: amd, ranks: '>1'}}
    witness: rma::uneven::ranks_hold_other_windows::flavor=create
    avoid:
      - {env: {I_MPI_FABRICS: 'shm:ofi'}}
    rule: "12.2: a window is made over its own communicator, whatever others its ranks have."

  # Open MPI

  - id: openmpi-unsigned-max-min
    summary: >-
      MPI_MAX and MPI_MIN compare unsigned integers of 32 and 64 bits as if they had a sign, on a
      peer's created or dynamic window, in pieces of at most 32 elements.
    effect: wrong-data
    trigger:
      - {op: [max, min], type: [uint32, uint64], <<: &by_atomics {target: other, flavor: [create,
         dynamic], piece: '<=32'}}
      - {op: [max, min], type: [uint32, uint64], <<: &over_network {target: remote, piece: '<=32'}}
    affects: {vendor: openmpi, versions: '>=4.1.1', path: {osc: rdma}}
    witness: atomic::ops::flavor=create::op=max::type=unsigned_long
    avoid:
      - &no_atomics {env: {OMPI_MCA_osc_rdma_acc_use_amo: '0'}}
      - code: Keep the top bit clear, or use a signed type.
    rule: *usual_meaning
    unreported: true
    note: &in_pieces >-
      Open MPI cuts the data at each gap of the origin or the target, and after each 4 KiB, so the end
      of a long call can be wrong too. Gaps on both sides that do not line up leave shorter pieces than
      the trigger counts. Over a network, allocated windows have it too.

  - id: openmpi-unsigned-long-is-signed
    summary: >-
      MPI_MAX and MPI_MIN take MPI_UNSIGNED_LONG to have a sign, in any window and at any count.
    effect: wrong-data
    trigger: {op: [max, min], type: unsigned_long}
    affects: {vendor: openmpi, versions: '>=4.1.2, <=4.1.4'}
    witness: atomic::ops::flavor=allocate::op=max::type=unsigned_long
    avoid:
      - code: Use MPI_UINT64_T.
    rule: *usual_meaning
    links: ["https://github.com/open-mpi/ompi/issues/10525",
            "https://github.com/open-mpi/ompi/pull/10538"]
    note: The first release is the upstream report's.

  - id: openmpi-logical-ops
    aliases: [openmpi-logical-ops-4.1.1, openmpi-logical-ops-at-times]
    summary: >-
      The logical operations on integers of 32 and 64 bits leave and fetch wrong values, on a peer's
      created or dynamic window, in pieces of at most 32 elements.
    effect: wrong-data
    trigger:
      - {op: [land, lor, lxor], type: [int32, uint32, int64, uint64], <<: *by_atomics}
      - {op: [land, lor, lxor], type: [int32, uint32, int64, uint64], <<: *over_network}
    affects: {vendor: openmpi, versions: '>=4.1.1', path: {osc: rdma}}
    witness: atomic::small_values::op=lor::type=int32::start=0
    avoid:
      - *no_atomics
      - code: Use MPI_Win_allocate.
    rule: *usual_meaning
    unreported: true
    note: *in_pieces

  - id: openmpi-bitwise-ops
    summary: >-
      The bitwise operations on integers of 64 bits leave wrong values, on a peer's created or
      dynamic window, in pieces of at most 32 elements.
    effect: wrong-data
    trigger:
      - {op: [band, bor, bxor], type: [int64, uint64], <<: *by_atomics}
      - {op: [band, bor, bxor], type: [int64, uint64], <<: *over_network}
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: rdma}}
    witness: atomic::ops::flavor=create::op=band::type=long
    avoid:
      - *no_atomics
      - code: Use MPI_Win_allocate.
    rule: *usual_meaning
    unreported: true
    note: *in_pieces

  - id: openmpi-complex-sum
    summary: >-
      A sum of single-precision complex numbers is wrong, on a peer's created or dynamic window, in
      pieces of at most 32 elements.
    effect: wrong-data
    trigger: {op: sum, type: [c_float_complex, cxx_float_complex, complex], <<: *by_atomics}
    affects: {vendor: openmpi, versions: '>=4.1.1, <5', path: {osc: rdma}}
    witness: atomic::request_ops::call=raccumulate::flavor=create::op=sum::type=c_float_complex
    avoid:
      - *no_atomics
      - code: Use MPI_Win_allocate.
    rule: *usual_meaning
    links: ["https://github.com/open-mpi/ompi/pull/11293"]

  - id: openmpi-atomics-cut-to-32-bits
    summary: >-
      On a peer's created or dynamic window, an accumulate of one element is wrong if the element
      has 64 bits or the operation is logical.
    effect: wrong-data
    trigger:
      - {op: '!no_op', count: 1, bytes: 8, call: &accumulates [MPI_Accumulate, MPI_Get_accumulate,
         MPI_Fetch_and_op, MPI_Raccumulate, MPI_Rget_accumulate], <<: *by_atomics}
      - {op: [land, lor, lxor, max, min], count: 1, bytes: 4, <<: *by_atomics}
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: atomic::ops::flavor=create::op=sum::type=long
    avoid:
      - code: Use MPI_Win_allocate.
    rule: *usual_meaning
    unreported: true

  - id: openmpi-displaced-element
    summary: >-
      An accumulate of one element through derived datatypes that start past their buffers'
      addresses leaves wrong values, or crashes.
    effect: [wrong-data, crash]
    trigger: {call: *accumulates, layout: displaced, count: 1}
    spills: true
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: datatype::one_displaced_element::call=accumulate::flavor=create
    avoid:
      - code: Move the address, and use a predefined type.
    rule: &where_the_type_says "12.3.4 and 5.1: the data is where the datatype's displacements say."
    links: ["https://github.com/open-mpi/ompi/issues/6275"]
    note: ARMCI-MPI splits strided calls for it.

  - id: openmpi-shorter-origin
    summary: >-
      On a created or dynamic window, an accumulate whose origin holds fewer elements than its target
      updates all of the target's. If the target's datatype has gaps, a put too can fail.
    effect: [wrong-data, error, crash, hang]
    trigger: {origin_layout: shorter}
    spills: true
    affects:
      - {vendor: openmpi, path: {osc: [rdma, ucx]}}
      - {vendor: openmpi, path: {osc: pt2pt},
         witness: 'rma::shorter_origin::call=accumulate::flavor=create'}
    witness: rma::shorter_origin_into_gaps::call=put::flavor=create
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: openmpi-own-displacement-unit
    summary: >-
      If the ranks' displacement units differ, a rank that is alone on its host reaches the wrong place
      in its own part, or is refused.
    effect: [wrong-data, error]
    trigger: {target: self, count: '>0', parts: units_differ}
    spills: true
    affects: {vendor: openmpi, path: {osc: rdma, transport: network}, when: {hosts: '>1'}}
    witness: rma::uneven::all_to_all::flavor=create::comm=world::shape=falling
    avoid:
      - code: Give all ranks one unit.
    rule: "12.2.1 and 12.3.1: each rank gives its own unit, which scales the displacements to it."

  - id: openmpi-longer-result
    summary: >-
      A get from a peer's created or dynamic window into a buffer that is longer than the target's
      data fills all of it.
    effect: wrong-data
    trigger: {result_layout: longer}
    spills: true
    affects: {vendor: openmpi, path: {osc: [rdma, ucx]}}
    witness: rma::longer_result::call=get::flavor=create::layout=plain
    avoid: [*equal_lengths]
    rule: *as_a_message

  - id: openmpi-short-data-with-gaps
    summary: >-
      If the side that sends is the shorter one, and its datatype is one block and a gap, a put or a
      fetch fills the rest of the other side with stray bytes.
    effect: wrong-data
    trigger:
      - {call: [MPI_Put, MPI_Rput], origin_layout: shorter, layout: gaps}
      - {result_layout: longer, target_layout: gaps}
    spills: true
    affects:
      - {vendor: openmpi, path: {osc: sm}}
      - {vendor: openmpi, path: {osc: pt2pt},
         witness: 'rma::longer_result_of_a_derived_type::call=get::flavor=create::layout=resized'}
    witness: rma::shorter_origin_of_a_derived_type::call=put::flavor=shared::layout=resized
    avoid: [*equal_lengths]
    rule: *as_a_message
    unreported: true

  - id: openmpi-displaced-into-region
    summary: >-
      On a dynamic window, a call is refused as out of range if its displacement is outside the
      attached memory, though its target datatype puts all the data inside.
    effect: error
    message: MPI_ERR_RMA_RANGE
    trigger: {flavor: dynamic, target_layout: displaced}
    affects: {vendor: openmpi, path: {osc: [rdma, ucx]}}
    witness: datatype::displaced_into_a_region::call=put
    avoid:
      - code: Let the displacement name the data's first byte.
    rule: "12.3.1: it is the target buffer that must lie in attached memory."

  - id: openmpi-windows-leak
    summary: Each window that is made and freed can leak some of the heap.
    effect: leak
    message: *leaks
    trigger: {call: MPI_Win_free, nth: '>=72'}
    flaky: true
    affects: {vendor: openmpi, versions: '>=5.0.0'}
    witness: resource::steady_windows::flavor=dynamic
    avoid:
      - code: Keep a window, and use it again.
    rule: *a_defect

  - id: openmpi-long-writes-leak
    summary: >-
      Each put or accumulate of several KiB to a peer's created or dynamic window leaks about 650
      bytes of the target's heap.
    effect: leak
    message: *leaks
    trigger: {origin_layout: [predefined, derived], bytes: '>4000', target: other, nth: '>=400'}
    affects: {vendor: openmpi, versions: '>5.0.0', path: {osc: rdma}}
    witness: resource::steady_long_calls::call=put::flavor=create
    avoid:
      - code: Use MPI_Win_allocate.
    rule: *a_defect

  - id: openmpi-windows-made-in-threads
    summary: Threads that make windows at the same time, over different communicators, can crash.
    effect: [crash, hang, error]
    trigger: {windows: '>0', threads: spawned}
    spills: true
    flaky: true
    affects: {vendor: openmpi}
    witness: sync::threads::windows_made_at_once::flavor=dynamic
    avoid:
      - code: Let one thread at a time make windows.
    rule: *some_serial_order

  - id: openmpi-allocate-with-spawned-ranks
    summary: MPI_Win_allocate hangs on a communicator that has both a rank and those that it has spawned.
    effect: hang
    trigger: {call: MPI_Win_allocate, comm: spawned}
    affects: {vendor: openmpi, versions: '4.0.5'}
    witness: window::over_spawned_ranks::comm=world::flavor=allocate
    avoid:
      - code: Use MPI_Win_create.
    rule: *any_communicator

  - id: openmpi-fetch-with-odd-types
    summary: >-
      A get-accumulate fetches wrong values or crashes if a datatype starts past its buffer's
      address, runs backwards or has an empty part, or if MPI_NO_OP has no origin.
    effect: [wrong-data, crash]
    trigger:
      - {call: *fetches, layout: [displaced, empty_part]}
      - {call: *fetches, op: no_op, target_layout: derived}
    spills: true
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: datatype::from_bottom::call=get_accumulate::flavor=create
    avoid:
      - code: Use predefined types.
    rule: *where_the_type_says

  - id: openmpi-fetch-and-op-leaks
    summary: Each MPI_Fetch_and_op on a peer's created window leaks 128 bytes of the heap.
    effect: leak
    message: *leaks
    trigger: {call: MPI_Fetch_and_op, target: other, nth: '>=200'}
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: resource::steady_single_elements::call=fetch_and_op::flavor=create
    rule: *a_defect

  - id: openmpi-pt2pt-displaced-accumulates
    summary: >-
      An accumulate whose datatype starts past its buffer's address, or has a lower bound of its own,
      updates or fetches the wrong elements, and can damage the heap.
    effect: [wrong-data, crash]
    trigger: {call: *accumulates, layout: [displaced, resized]}
    spills: true
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: datatype::bounds::in_chunks::call=accumulate::flavor=create::layout=displaced
    avoid:
      - code: Move the address, and use a predefined type.
    rule: *where_the_type_says

  - id: openmpi-pt2pt-long-fetch-with-gaps
    summary: >-
      A get-accumulate of thousands of elements through a datatype with gaps crashes, or fetches
      wrong values.
    effect: [crash, wrong-data]
    trigger: {call: *fetches, layout: gaps, count: '>2000'}
    spills: true
    flaky: true
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: datatype::thousands_of_blocks::call=get_accumulate::flavor=create::layout=indexed
    avoid:
      - code: Fetch fewer elements in a call.
    rule: "12.3.4: any derived datatype of one predefined type may describe each side."

  - id: openmpi-pt2pt-derived-targets-leak
    summary: Each call with a derived target datatype leaks several hundred bytes of the heap.
    effect: leak
    message: *leaks
    trigger: {target_layout: derived, target: other, nth: '>=400'}
    affects: {vendor: openmpi, versions: '<=3.1.4', path: {osc: pt2pt}}
    witness: resource::steady_calls::call=put::flavor=create::layout=vector
    rule: *a_defect

  - id: openmpi-pt2pt-lock-after-epochs
    summary: >-
      After epochs of other kinds on its window, a get does not wait for its lock, and a rank's lock on
      itself can hang.
    effect: [wrong-data, hang]
    trigger:
      - {call: MPI_Get, epoch: lock, after: {call: MPI_Win_lock_all}}
      - {call: MPI_Win_lock, target: self, after: {call: MPI_Win_lock_all, assert: nocheck}}
    affects:
      - {vendor: openmpi, versions: '<5', path: {osc: pt2pt, transport: self},
         witness: 'sync::switching::every_pair::flavor=create::first=lock_all_nocheck'}
      - {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: sync::held::excludes_after_other_epochs::flavor=create::stays=1
    avoid:
      - code: Keep a window to one kind of epoch.
    rule: "12.5.3: an access under a shared lock is never concurrent with one under an exclusive lock."

  - id: openmpi-pt2pt-unlock-with-other-gets
    summary: With locks on two peers and a get from each, the first MPI_Win_unlock hangs.
    effect: hang
    trigger: {call: MPI_Win_unlock, comm_size: '>2', after: {result_layout: [predefined, derived],
              target: other}}
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}, when: {ranks: '>2'}}
    witness: sync::held::three_released_one_by_one::flavor=create::mode=shared
    avoid:
      - code: Use MPI_Win_lock_all.
    rule: "12.5.3: a rank may hold locks on several targets, and an unlock ends the epoch on one."

  - id: openmpi-pt2pt-long-mixed-epoch
    summary: An epoch with over a thousand calls, with compare-and-swaps among them, can hang.
    effect: hang
    trigger: {call: MPI_Compare_and_swap, target: other, nth: '>=250'}
    spills: true
    flaky: true
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: rma::long_runs::mixed::flavor=create::sync=pscw
    avoid:
      - code: Make fewer calls in an epoch.
    rule: "12.7.3: an operation that is enabled must complete."
    note: >-
      The target blocks while it sends the result of a compare-and-swap. One epoch seldom hangs; a C
      program with 200 of them hung in 2 of 3 launches.

  - id: openmpi-pt2pt-atomics-overtake
    summary: >-
      An atomic call can overtake earlier ones to the same element while a fetch among them is
      outstanding.
    effect: wrong-data
    trigger: {call: &atomics [MPI_Accumulate, MPI_Raccumulate, MPI_Get_accumulate, MPI_Rget_accumulate,
                              MPI_Fetch_and_op, MPI_Compare_and_swap],
              target: other, after: {call: *atomics, result_layout: [predefined, derived], target: other}}
    affects: {vendor: openmpi, versions: '>=4.1.4, <5', path: {osc: pt2pt}}
    witness: atomic::cas::ordering::flavor=create::sync=lock_all
    avoid:
      - code: Flush after each call that fetches.
    rule: "12.7.2: atomic calls from one rank to the same element take effect in the order of the calls."
    unreported: true

  - id: openmpi-regions-change-under-calls
    summary: >-
      While a rank attaches or detaches a region, a peer's call to another of its regions can be
      refused as out of range.
    effect: error
    message: MPI_ERR_RMA_RANGE|MPI_Win_detach
    trigger: {call: MPI_Win_detach, nth: '>=100'}
    spills: true
    flaky: true
    affects: {vendor: openmpi, path: {osc: rdma}}
    witness: window::tables::regions_change_under_traffic
    avoid:
      - code: Attach and detach only while no call to that rank is under way.
    rule: &other_regions_stay "12.2.4: attaching and detaching are local, and leave the other regions as they are."
    note: It is a race, seen in loops of 1,000 changes. A shorter loop could meet it too.

  - id: openmpi-region-lost-after-detach
    summary: >-
      Once a region just below it on the same page has been detached, a call to an attached region
      can be refused as out of range.
    effect: error
    message: MPI_ERR_RMA_RANGE
    trigger: {flavor: dynamic, count: '>0', after: {call: MPI_Win_detach}}
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: window::tables::regions_pass_by::resident=above::places=paged
    avoid:
      - code: Give each region pages of its own.
    rule: *other_regions_stay

  - id: openmpi-offset-is-unsigned
    summary: MPI_MAX and MPI_MIN compare MPI_OFFSET as if it had no sign.
    effect: wrong-data
    trigger: {op: [max, min], type: offset}
    affects: {vendor: openmpi}
    witness: atomic::ops::flavor=create::op=max::type=offset
    avoid:
      - code: Use MPI_INT64_T.
    rule: *usual_meaning
    unreported: true

  - id: openmpi-padded-pairs
    summary: >-
      On a created window, accumulates of MPI_SHORT_INT, or of two or more of another pair type that
      has padding, give wrong pairs. On an allocated one they can damage the heap.
    effect: [wrong-data, error, crash, hang]
    trigger: {call: *accumulates, type: *padded}
    spills: true
    flaky: true
    affects: {vendor: openmpi}
    witness: atomic::ties::op=maxloc::type=short_int
    avoid:
      - code: Use MPI_2INT or MPI_FLOAT_INT.
    rule: *pairs_are_structs
    links: ["https://github.com/open-mpi/ompi/issues/1666"]

  - id: openmpi-flush-all-under-lock
    aliases: [openmpi-flush-all-under-lock-4.1.4]
    summary: >-
      Under MPI_Win_lock, the flush_all calls do not complete a get from a peer's created or dynamic
      window. Under MPI_Win_lock_all they do.
    effect: wrong-data
    trigger: {call: MPI_Get, target: other, epoch: lock, completed_by: [MPI_Win_flush_all,
              MPI_Win_flush_local_all]}
    affects:
      - {vendor: openmpi, versions: ['4.0.1', '>=4.1.1, <=4.1.4', '>=5.0.0'], path: {osc: rdma}}
    witness: sync::flush_local_under_lock::flavor=create::flush=flush_local_all::mode=shared
    avoid:
      - code: Flush each target.
    rule: &flush_all >-
      12.5.4: in any passive target epoch, they complete the caller's operations to every target.
    unreported: true

  - id: openmpi-get-accumulate-result
    aliases: [openmpi-bitwise-ops-4.1.1]
    summary: >-
      On a peer's created or dynamic window, a get-accumulate other than MPI_NO_OP fetches wrong
      values if it has a derived datatype or more than 32 KiB, and a wrong last element at some
      sizes above 4 KiB. With a long datatype that has gaps, it can hang.
    effect: [wrong-data, hang]
    trigger:
      - {call: *fetches, layout: derived, target: other, flavor: [create, dynamic]}
      - {call: *fetches, bytes: '>4096', target: other, flavor: [create, dynamic]}
    affects: {vendor: openmpi, versions: '>=4.1.1, <=4.1.4', path: {osc: rdma}}
    witness: datatype::result_layout::flavor=create::op=sum
    avoid:
      - &pt2pt {env: {OMPI_MCA_osc: 'sm,pt2pt'},
                note: 'That component refuses MPI_THREAD_MULTIPLE, and from 4.1.4 reorders atomic calls.'}
      - code: Use MPI_Win_allocate.
    rule: "12.3.4: the result buffer gets what the target held before the update."
    links: ["https://github.com/open-mpi/ompi/issues/10633"]

  - id: openmpi-mixed-struct
    summary: >-
      A struct gets too large an extent if a field lies below those listed before it, and those
      needed padding. A put or get of several copies then misplaces them.
    effect: wrong-data
    trigger: {layout: mixed}
    spills: true
    affects: {vendor: openmpi}
    witness: datatype::mixed_struct::flavor=create
    avoid:
      - code: Give the struct its extent with MPI_Type_create_resized.
    rule: >-
      5.1: the extent runs from the lowest field to the end of the highest, rounded up once to the
      strictest alignment.
    unreported: true

  - id: openmpi-stride-of-minus-one
    aliases: [openmpi-stride-of-minus-one-out-of-range]
    summary: >-
      A vector with a stride of -1 byte runs forwards, at the origin or the target; near the end of
      a created window it is then refused as out of range. Other negative strides are right.
    effect: [wrong-data, error]
    trigger: {layout: negative_stride, type: [byte, char, bool, cxx_bool, int8, uint8]}
    spills: true
    affects: {vendor: openmpi}
    witness: datatype::one_byte_backwards::flavor=allocate
    avoid:
      - code: Use an indexed type.
    rule: >-
      5.1 and 5.1.2: each block lies one stride from the last, and displacements need not be
      positive or increase.
    unreported: true

  - id: openmpi-pscw-after-nocheck
    aliases: [openmpi-pscw-after-nocheck-4.0.1]
    summary: >-
      On a window in shared memory, a post with MPI_MODE_NOCHECK after an earlier exposure epoch
      makes MPI_Win_wait hang, or return before the origin has completed.
    effect: [hang, wrong-data]
    trigger: {call: MPI_Win_post, assert: nocheck, group: '!first'}
    spills: true
    affects: {vendor: openmpi, path: {osc: sm}}
    witness: sync::pscw_nocheck::flavor=shared::assert=nocheck
    avoid:
      - {env: {OMPI_MCA_osc_rdma_priority: '101'}, note: &to_rdma 'For allocated windows only,
         which then meet the faults of rdma.'}
      - code: Leave out MPI_MODE_NOCHECK.
    rule: "12.5.5: an assertion that is true does not change what a program means."
    unreported: true

  - id: openmpi-windows-made-at-once
    summary: >-
      When two groups split from one communicator each call MPI_Win_create at the same time, an
      error, wrong data, a crash or a hang can follow.
    effect: [wrong-data, error, crash, hang]
    trigger: {comm: split, comm_size: '>1'}
    spills: true
    flaky: true
    affects: {vendor: openmpi, versions: '4.1', when: {ranks: '>3'}}
    witness: rma::communicators::flavor=dynamic::comm=parity::sync=fence
    avoid:
      - {env: {OMPI_MCA_shmem: posix}}
      - code: Let the groups make their windows in turn.
    rule: >-
      12.2.1: the call is collective over its own communicator alone. That other groups may call it
      meanwhile is our reading.
    links: ["https://github.com/open-mpi/ompi/issues/9492",
            "https://github.com/open-mpi/ompi/issues/7393"]

  - id: openmpi-rput-crash
    summary: >-
      On created and dynamic windows, an MPI_Rput crashes if either datatype has gaps, or if it is
      long: 32 KiB does, and 8 KiB does not.
    effect: crash
    trigger:
      - {call: MPI_Rput, target: other, layout: gaps}
      - {call: MPI_Rput, target: other, bytes: '>8196'}
    affects: {vendor: openmpi, versions: '4.0.1', path: {osc: rdma}}
    witness: datatype::requests::call=rput::flavor=create::layout=vector
    avoid:
      - code: Use MPI_Put.
    rule: "12.3 and 12.3.5: it takes any count and datatype, as MPI_Put does."
    links: ["https://github.com/open-mpi/ompi/issues/7813",
            "https://github.com/open-mpi/ompi/pull/7829"]

  - id: openmpi-cas-64
    summary: >-
      A 64-bit compare-and-swap crashes on an allocated window, and on the rank's own part of a
      created one.
    effect: crash
    trigger: {call: MPI_Compare_and_swap, bytes: 8}
    affects: {vendor: openmpi, versions: ['4.0.1', '>=4.1.1, <=4.1.4'], path: {osc: rdma}}
    witness: atomic::cas::compares_64_bits::flavor=allocate::type=long_long
    avoid:
      - *pt2pt
      - code: Use a 32-bit type.
    rule: "12.3.4: compare-and-swap takes every C integer type."
    links: ["https://github.com/open-mpi/ompi/issues/7967",
            "https://github.com/open-mpi/ompi/issues/11349"]

  - id: openmpi-flush-all-then-unlock
    summary: >-
      On created and dynamic windows, with locks on itself and on a peer, a rank crashes in its own
      unlock after MPI_Win_flush_all.
    effect: crash
    trigger: {call: MPI_Win_unlock, target: self, after: {call: MPI_Win_flush_all, epoch: lock}}
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: sync::flush_under_lock::flavor=create::flush=flush_all
    avoid:
      - code: Flush each target.
    rule: "12.5.4: a flush may be called in any passive target epoch."
    unreported: true

  - id: openmpi-pt2pt-local-completion
    summary: >-
      On created and dynamic windows, a rank's MPI_Win_flush_local on itself hangs while it has a
      get or fetch from a peer outstanding.
    effect: hang
    trigger: {call: MPI_Win_flush_local, target: self, after: {result_layout: [predefined, derived],
              target: other}}
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: rma::calls::flavor=create::sync=flush_local
    avoid:
      - code: Use MPI_Win_allocate.
    rule: >-
      12.5.4 and 12.7.3: a local flush waits for the operations to the rank that it names, and an
      enabled operation must complete.
    unreported: true

  - id: openmpi-create-with-threads
    summary: Under MPI_THREAD_MULTIPLE, created and dynamic windows cannot be made.
    effect: error
    trigger: {call: &own_memory [MPI_Win_create, MPI_Win_create_dynamic], threads: multiple}
    affects: {vendor: openmpi, versions: '<5', path: {osc: pt2pt}}
    witness: sync::threads::one_fence_epoch::flavor=create
    avoid:
      - code: Use MPI_Win_allocate.
    rule: "11.2.1: at MPI_THREAD_MULTIPLE, threads may call MPI with no restriction."
    links: ["https://github.com/open-mpi/ompi/issues/5242"]

  - id: openmpi-pscw-empty-group
    summary: >-
      After a start with an empty group, MPI_Win_complete returns MPI_ERR_RMA_SYNC, unless the
      window is shared.
    effect: error
    trigger: {call: MPI_Win_complete, group: empty}
    affects: {vendor: openmpi, versions: ['4.0.1', '4.1.1'], path: {osc: rdma}}
    witness: sync::pscw_empty_groups::flavor=create::end=wait
    avoid:
      - code: Leave out the calls on ranks that have no partner.
    rule: >-
      12.5.2: its advice to users says that a post or start with an empty group does nothing. That
      the matching complete succeeds is our reading.
    links: ["https://github.com/open-mpi/ompi/issues/8677"]

  - id: openmpi-waitany
    summary: >-
      On a created window, MPI_Waitany returns MPI_ERR_REQUEST if its array holds a null request
      beside that of an RMA operation, as it does from the second call on. So do its like.
    effect: error
    trigger: {call: [MPI_Waitany, MPI_Testany, MPI_Waitsome, MPI_Testsome]}
    affects: {vendor: openmpi, versions: '>=5.0.0, <=5.0.3'}
    witness: sync::requests::call=rput::flavor=create::with=waitany
    avoid:
      - {env: {OMPI_MCA_mpi_param_check: '0'}, note: No argument is checked then.}
      - code: Use MPI_Wait or MPI_Waitall.
    rule: "3.7.5 and 12.3.5: the wait calls take such requests, and the array may hold null ones."
    links: ["https://github.com/open-mpi/ompi/pull/12691"]

  - id: openmpi-resized-get
    summary: >-
      A transfer from a rank to itself, or within shared memory, aborts if its source is several
      copies of a resized contiguous datatype or of a padded pair, and its destination a vector.
    effect: crash
    trigger:
      - {layout: resized, target: self}
      - {layout: resized, flavor: [allocate, shared]}
      - {type: *padded, layout: derived, target: self}
      - {type: *padded, layout: derived, flavor: [allocate, shared]}
    affects: {vendor: openmpi, versions: '4.0.5'}
    witness: datatype::requests::call=rget::flavor=create::layout=resized
    avoid:
      - code: Use a vector with the same stride.
    rule: >-
      12.3 and 12.3.1: any datatype may describe either side, and the target may be the origin.
    unreported: true

  - id: openmpi-debian-window-of-one-rank
    aliases: [openmpi-debian-window-on-self, openmpi-debian-job-of-one-rank,
              openmpi-debian-job-of-one-rank-unnamed]
    summary: >-
      With Debian's settings, a created or dynamic window cannot be made on a communicator of one
      rank.
    effect: error
    message: MPI_Win_create
    trigger: {call: *own_memory, comm_size: 1}
    skip: true
    affects: {vendor: openmpi, versions: '4.1.4', when: {banner: Debian}}
    witness: window::attributes::flavor=create::comm=self
    avoid:
      - code: Use MPI_Win_allocate.
    rule: "12.2: a window is made over an intra-communicator. No least size is set."
    links: ["https://github.com/open-mpi/ompi/issues/11391"]
    note: In a job of one rank a thousand tests would each end a launch, so they are skipped.

  - id: openmpi-detach-nothing
    summary: A region of size 0 is attached without an error, and then cannot be detached.
    effect: error
    trigger: {call: MPI_Win_detach, after: {call: MPI_Win_attach, bytes: 0}}
    affects: {vendor: openmpi, path: {osc: rdma}}
    witness: window::attach_nothing
    avoid:
      - code: Neither attach nor detach an empty region.
    rule: "12.2.4: the size may be any that is not negative, and what was attached may be detached."
    unreported: true
    note: PETSc leaves out the attach of a rank that has no data.

  - id: openmpi-ucx-displaced-origin
    summary: >-
      An accumulate reads its origin from the buffer's address, when the datatype is one run that
      starts further on. From MPI_BOTTOM it crashes.
    effect: [wrong-data, crash]
    trigger: {call: *accumulates, origin_layout: displaced}
    affects: {vendor: openmpi, path: {osc: ucx}}
    witness: datatype::one_displaced_element::call=accumulate::flavor=create
    avoid:
      - code: Move the address, and use a predefined type.
    rule: *where_the_type_says
    links: ["https://github.com/open-mpi/ompi/issues/14181",
            "https://github.com/open-mpi/ompi/pull/14261"]
    note: ARMCI-MPI makes one call for each block for it.

  - id: openmpi-ucx-many-requests
    summary: The 256th request that is open at once on a window crashes.
    effect: crash
    trigger: {call: [MPI_Rput, MPI_Rget], nth: '>=255'}
    affects: {vendor: openmpi, path: {osc: ucx}}
    witness: rma::many_operations::call=rput::flavor=create::sync=lock_all
    avoid:
      - code: Complete the requests at least every 128 calls.
    rule: "12.3.5: no limit is set on the requests that may be open."
    links: ["https://github.com/open-mpi/ompi/issues/14192"]
    note: ARMCI-MPI flushes every 128 requests for it.

  - id: openmpi-ucx-puts-leak
    summary: Each small put that is completed by itself leaks about 200 bytes of the heap.
    effect: leak
    message: *leaks
    trigger: {call: [MPI_Put, MPI_Rput], nth: '>=300'}
    flaky: true
    affects: {vendor: openmpi, path: {osc: ucx}}
    witness: resource::steady_calls::call=put::flavor=create::layout=plain
    rule: *a_defect

  - id: openmpi-ucx-attach-leaks
    summary: Each region that is attached and detached leaks 32 bytes of the heap.
    effect: leak
    message: *leaks
    trigger: {call: MPI_Win_attach, nth: '>=600'}
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}}
    witness: resource::steady_bookkeeping::calls=attach
    rule: *a_defect

  - id: openmpi-ucx-nothing-to-a-dynamic-window
    summary: >-
      On a dynamic window, a call with a count of 0 is refused or aborts, unless it names attached
      memory.
    effect: [error, crash]
    trigger: {flavor: dynamic, count: 0, target: [self, other]}
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}}
    witness: rma::uneven::nothing_to_nowhere::flavor=dynamic::count=all_empty
    avoid:
      - code: Leave out calls that move nothing.
    rule: >-
      12.3.1: the target buffer must lie in attached memory. That an empty one always does is our
      reading.

  - id: openmpi-ucx-sums-floats-as-integers
    summary: >-
      MPI_Fetch_and_op with MPI_SUM adds the bits of Fortran's reals, and of single-precision
      complex numbers, as integers.
    effect: wrong-data
    trigger: {call: MPI_Fetch_and_op, op: sum, type: [c_float_complex, cxx_float_complex, complex,
              real, real4, real8, double_precision]}
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}}
    witness: atomic::ops::flavor=create::op=sum::type=c_float_complex
    avoid:
      - code: Use MPI_Get_accumulate.
    rule: *usual_meaning

  - id: openmpi-ucx-threads
    summary: Transfers or attachments from several threads at once on one window hang or crash.
    effect: [hang, crash]
    trigger: [{count: '>0', threads: spawned}, {call: MPI_Win_attach, threads: spawned}]
    spills: true
    flaky: true
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}}
    witness: sync::threads::tickets::flavor=create
    avoid:
      - code: Let one thread at a time use a window.
    rule: *some_serial_order

  - id: openmpi-ucx-rank-without-a-window
    summary: >-
      Over TCP, calls on a window of some ranks hang once another rank, which shared an earlier
      window with them, has no window left.
    effect: hang
    trigger: {comm: split, comm_size: '>=2'}
    flaky: true
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}, when: {ranks: '>=3'}}
    witness: sync::third_rank::has_left::call=fetch_and_op
    avoid:
      - code: Keep one window open on every rank until the last is freed.
    rule: "12.7.3: a call completes once its target has made the matching calls."
    note: A flush covers the endpoints of freed windows too, and a rank with no window does not answer.
    links: [https://github.com/open-mpi/ompi/issues/7631]

  - id: openmpi-ucx-polling-no-progress
    summary: >-
      Over TCP, a rank that polls its own window with fetches and flushes serves no peer's
      accumulate.
    effect: [limit, hang]
    trigger: {call: MPI_Fetch_and_op, op: no_op, target: self}
    affects: {vendor: openmpi, versions: '>=5.0.0', path: {osc: ucx}}
    witness: sync::polling::flavor=create
    rule: "12.7.3: progress is certain only while a rank is blocked in MPI."

  - id: openmpi-base-alignment
    summary: >-
      MPI_Win_allocate packs the parts of one host's ranks together, so a base is misaligned unless
      the sizes before it add up to a multiple of 16 bytes.
    effect: wrong-answer
    trigger: {call: MPI_Win_allocate, attribute: base, alignment: '<16'}
    affects: {vendor: openmpi, versions: '>=5.0.0', when: {ranks: '>1'}}
    witness: window::alignment::flavor=allocate::size=same
    avoid:
      - {env: {OMPI_MCA_osc_rdma_priority: '101'}, note: *to_rdma}
      - code: Make each rank's size a multiple of 16 bytes, and check the base.
    rule: *aligned_memory
    links: ["https://github.com/open-mpi/ompi/issues/4952"]
    note: >-
      Open MPI declares MPI 3.1, whose text has no such sentence. On 4.1, what fails is
      openmpi-first-base-alignment.

  - id: openmpi-first-base-alignment
    summary: >-
      With several ranks on a host, the memory of an allocated or shared window starts at 8 modulo
      16, whatever the sizes.
    effect: wrong-answer
    trigger: {call: [MPI_Win_allocate, MPI_Win_allocate_shared], attribute: base, comm_size: '>1'}
    affects: {vendor: openmpi, versions: '<5', when: {ranks: '>1'}}
    witness: window::alignment::flavor=shared::size=same
    avoid:
      - code: Align inside a larger window.
    rule: >-
      9.2, 12.2.2 and 12.2.3: the first part that is not empty is aligned for every predefined type.
      MPI 4.0 added this.
    links: ["https://github.com/open-mpi/ompi/issues/4952"]
    note: Open MPI declares MPI 3.1, whose text has no such sentence.

  - id: openmpi-attach-limit
    summary: >-
      MPI_Win_attach refuses the 65th region, and the next MPI_Win_detach or MPI_Win_attach on the
      window hangs.
    effect: [limit, hang]
    trigger: {call: [MPI_Win_attach, MPI_Win_detach], after: {call: MPI_Win_attach, nth: 65}}
    affects: {vendor: openmpi, versions: '>=4.1.1', path: {osc: rdma}}
    witness: window::attach_past_the_limit::flavor=dynamic
    avoid:
      - {env: {OMPI_MCA_osc_rdma_max_attach: '1024'}, note: It only moves the limit.}
    rule: >-
      12.2.4: attaching may fail for lack of resources. Nothing is promised of the window
      afterwards.
    links: ["https://github.com/open-mpi/ompi/pull/7387"]

  - id: openmpi-unsigned-sums-saturate
    summary: On processors with AVX, sums of 8-bit unsigned integers stop at 255 and do not wrap.
    effect: [limit, wrong-data]
    trigger: {op: sum, type: [uint8, uint16]}
    affects: {vendor: openmpi, versions: '>=4.1.1'}
    witness: atomic::advisory::unsigned_sums_wrap::flavor=create
    avoid:
      - {env: {OMPI_MCA_op: ^avx}}
    rule: "6.9.2: the standard says nothing of overflow."
    links: ["https://github.com/open-mpi/ompi/issues/8045"]

  - id: openmpi-test-no-progress
    summary: Polling MPI_Win_test on a window in shared memory serves no other traffic.
    effect: [limit, hang]
    trigger: {call: MPI_Win_test}
    affects: {vendor: openmpi, path: {osc: sm}}
    witness: sync::advisory::test_serves_other_traffic::flavor=allocate
    avoid:
      - {env: {OMPI_MCA_osc_rdma_priority: '101'}, note: *to_rdma}
      - code: Call MPI_Iprobe in the loop.
    rule: "12.7.3: whether it must make progress for other windows is open to dispute."

  - id: openmpi-empty-part-is-null
    summary: The base of an empty rank's part of a shared window is null.
    effect: limit
    trigger: {call: MPI_Win_shared_query, window_bytes: 0}
    affects: {vendor: openmpi, versions: '<=4.0.1'}
    witness: window::advisory::empty_part_has_address::flavor=shared
    avoid:
      - code: Query MPI_PROC_NULL for the start of the memory.
    rule: "12.2.3: parts are contiguous, but an empty one need not have an address."
    links: ["https://github.com/open-mpi/ompi/issues/7203"]

  - id: openmpi-noncontig-size-rounded
    summary: With alloc_shared_noncontig, a part is reported with its size rounded up to a page.
    effect: limit
    trigger: {call: MPI_Win_shared_query, hint: alloc_shared_noncontig}
    affects: {vendor: openmpi, when: {ranks: '>1'}}
    witness: window::advisory::noncontig_size_is_exact::flavor=shared
    avoid:
      - code: Exchange the sizes yourself.
    rule: "12.2.3: with that hint, an MPI may pad the parts."

  - id: openmpi-new-window-has-name
    aliases: [openmpi-new-window-has-name-4.0.1]
    summary: A new window already has a name.
    effect: limit
    message: 'the name: expected "",'
    trigger: {call: MPI_Win_get_name, nth: 1}
    affects: {vendor: openmpi, path: {osc: '!sm'}}
    witness: window::advisory::no_name_at_first::flavor=create
    avoid:
      - code: Set a name.
    rule: "7.8: an object that the user has not named has the empty name."

  - id: openmpi-f08-name-is-cut
    summary: >-
      Through Fortran's mpi_f08 module, MPI_Win_get_name gives the right length and only the first
      character.
    effect: wrong-answer
    message: 'the name: expected'
    trigger: {call: MPI_Win_get_name}
    affects: {vendor: openmpi, when: {variant: f08}}
    witness: window::names_are_separate
    avoid:
      - code: Ask for the name in C.
    rule: "7.8: the call returns the last name that was set."
    unreported: true

  - id: openmpi-hints-left-out
    summary: MPI_Win_get_info leaves out hints, or does not give the last value that was set.
    effect: limit
    trigger: {call: MPI_Win_get_info}
    affects: {vendor: openmpi}
    witness: window::advisory::default_hints::flavor=allocate
    avoid:
      - code: Take a missing hint to have its default.
    rule: >-
      12.2.7: an MPI must return the hints that it supports and has not ignored, but it may ignore
      any.
    links: ["https://github.com/open-mpi/ompi/issues/14011",
            "https://github.com/open-mpi/ompi/issues/6506"]

  # MS-MPI, measured under Wine at one rank

  - id: msmpi-empty-shared-window
    summary: A shared window in which every part is empty cannot be made.
    effect: error
    trigger: {call: MPI_Win_allocate_shared, window_bytes: 0}
    affects: {vendor: msmpi}
    witness: window::shared_query::flavor=shared::comm=self::size=first_empty
    avoid:
      - code: Give one rank a byte.
    rule: "12.2.3: a size of 0 is valid."
    links: ["https://github.com/microsoft/Microsoft-MPI/issues/41"]

  - id: msmpi-flush-all-under-lock
    summary: Under MPI_Win_lock, the flush_all calls return an error.
    effect: error
    trigger: {call: [MPI_Win_flush_all, MPI_Win_flush_local_all], epoch: lock}
    affects: {vendor: msmpi}
    witness: sync::flush_local_under_lock::flavor=create::flush=flush_local_all::mode=shared
    avoid:
      - code: Flush each target.
    rule: *flush_all
    unreported: true

  - id: msmpi-pair-ops
    summary: MPI_MAXLOC and MPI_MINLOC end the process, on every pair type of two different types.
    effect: crash
    trigger: {op: [maxloc, minloc], type: [float_int, short_int, long_int, double_int,
              long_double_int]}
    affects: {vendor: msmpi}
    witness: atomic::ties::op=maxloc::type=double_int
    avoid:
      - code: Use MPI_2INT.
    rule: "6.9.4: they are defined on every pair type."
    unreported: true

  - id: msmpi-count-ops
    summary: Accumulates of MPI_COUNT give wrong values.
    effect: wrong-data
    trigger: {op: [sum, prod, max, min, band, bor, bxor], type: count}
    affects: {vendor: msmpi}
    witness: atomic::wide_factors::flavor=create::type=count
    avoid:
      - code: Use MPI_INT64_T.
    rule: *usual_meaning
    unreported: true

  - id: msmpi-resized-accumulate
    summary: An accumulate with a resized datatype puts elements in the wrong places.
    effect: wrong-data
    trigger: {call: *accumulates, layout: resized}
    spills: true
    affects: {vendor: msmpi}
    witness: datatype::transpose::flavor=create
    avoid:
      - code: Use an indexed type.
    rule: "12.3.4: any derived datatype of one predefined type may describe either side."
    unreported: true

  # Reported by other projects, and not seen here. These excuse nothing in our own cases.

  - id: impi-request-based
    summary: Request-based operations fail with more than one rank.
    trigger: {call: &requests [MPI_Rput, MPI_Rget, MPI_Raccumulate, MPI_Rget_accumulate]}
    affects: {vendor: impi, versions: '>=2021.13', when: {ranks: '>1'}}
    links: ["https://github.com/mpi4py/mpi4py/pull/511"]
    reported_by: &mpi4py mpi4py's skip rules
    note: Not seen on any surveyed release, from 2021.13.1 to 2021.19.0.

  - id: impi-dynamic-windows-on-github
    summary: Dynamic windows fail on GitHub's CI runners.
    trigger: {flavor: dynamic}
    affects: {vendor: impi, versions: '2021.14', when: {env: {GITHUB_ACTIONS: 'true'}}}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py
    note: Not seen on 2021.14.1, on a machine that is not one of those runners.

  - id: openmpi-windows-on-world
    summary: Created and allocated windows fail on MPI_COMM_WORLD.
    trigger: {flavor: [create, allocate], comm: world}
    affects: {vendor: openmpi, versions: '<1.4'}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: openmpi-rma-with-threads
    summary: Put, get, accumulate and fence fail on MPI_COMM_WORLD above thread level single.
    trigger: {call: [MPI_Put, MPI_Get, MPI_Accumulate, MPI_Win_fence], comm: world}
    affects: {vendor: openmpi, versions: '<1.4', when: {thread_level: '>single'}}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: openmpi-early-requests
    summary: Request-based calls fail; on 1.10, the accumulates among them and MPI_Get_accumulate.
    trigger: {call: *requests}
    affects: {vendor: openmpi, versions: ['<1.8.1', '1.10']}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: openmpi-1.8-pscw
    summary: Post-start epochs fail.
    trigger: {epoch: pscw}
    affects: {vendor: openmpi, versions: ['1.8.6', '1.8.7']}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: mpich-null-result
    summary: A get-accumulate with a count of 0 and a null buffer fails.
    trigger: {call: *fetches, count: 0}
    affects: {vendor: mpich, versions: '<3.1'}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: mpi4py's compatibility headers
    note: "rma::zero_count_null_result makes that call."

  - id: mpich-cas-on-macos
    summary: Compare-and-swap fails on macOS.
    trigger: {call: MPI_Compare_and_swap}
    affects: {vendor: mpich, versions: '4.0', when: {os: macos}}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: mpich-ucx-many-blocks
    summary: >-
      On InfiniBand, an accumulate whose datatype has more than about 450 irregular blocks aborts.
    effect: crash
    trigger: {call: *accumulates, target_layout: indexed, count: '>450', target: remote}
    affects:
      - {vendor: mpich, versions: '5.0.1', path: {netmod: ucx, transport: network}}
      - {vendor: mvapich, versions: '4.1', path: {netmod: ucx, transport: network}}
    avoid:
      - code: Put at most 256 blocks in a call.
    links: ["https://github.com/pmodels/mpich/issues/7886"]
    reported_by: ARMCI-MPI
    note: "datatype::many_irregular_blocks makes that call, and passes over shared memory and TCP."

  - id: openmpi-ucx-contended-swaps
    summary: On InfiniBand, contended get-accumulates with MPI_REPLACE hang.
    effect: hang
    trigger: {call: *fetches, op: replace, target: remote}
    affects: {vendor: openmpi, versions: '4', path: {osc: ucx}}
    avoid:
      - code: Use MPI_Fetch_and_op and a flush.
    links: ["https://github.com/pmodels/armci-mpi"]
    reported_by: ARMCI-MPI
    note: "atomic::contended_swaps makes those calls."

  - id: openmpi-requests-in-dbcsr
    summary: Request-based calls fail or hang.
    trigger: {call: *requests}
    affects: {vendor: openmpi, versions: ['2.1', '3.1']}
    links: ["https://github.com/cp2k/dbcsr/pull/225"]
    reported_by: DBCSR
    note: Not seen on 3.1.4.

  - id: msmpi-attach-detach
    summary: Attaching memory to a dynamic window and detaching it fails.
    trigger: {call: [MPI_Win_attach, MPI_Win_detach]}
    affects: {vendor: msmpi, versions: '<9.1'}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  - id: hpmpi-zero-count
    summary: Transfers with a count of 0 fail.
    trigger: {count: 0}
    affects: {vendor: HP MPI}
    links: ["https://github.com/mpi4py/mpi4py"]
    reported_by: *mpi4py

  # Providers, under outside suites. The source leaves these runs out and gives no symptom.

  - id: sockets-osu-put
    summary: The OSU put benchmarks are not expected to work over the sockets provider.
    tests: '^osu::osu_put'
    affects: {vendor: any, when: {provider: sockets}}
    links: ["https://github.com/ofiwg/libfabric"]
    reported_by: &libfabric libfabric's CI driver

  - id: openmpi-osu-sockets-psm2
    summary: The OSU benchmarks are not expected to work over the sockets and psm2 providers.
    tests: '^osu::'
    affects: {vendor: openmpi, when: {provider: [sockets, psm2]}}
    links: ["https://github.com/ofiwg/libfabric"]
    reported_by: *libfabric

  - id: impi-imb-rma-verbs
    summary: IMB-RMA is not expected to work over the verbs provider.
    tests: '^imb::IMB-RMA'
    affects: {vendor: impi, when: {provider: verbs}}
    links: ["https://github.com/ofiwg/libfabric"]
    reported_by: *libfabric

  - id: impi-testlist-sockets-psm2
    summary: MPICH's tests are not expected to work over the sockets and psm2 providers.
    tests: '^testlist::'
    affects: {vendor: impi, when: {provider: [sockets, psm2]}}
    links: ["https://github.com/ofiwg/libfabric"]
    reported_by: *libfabric
