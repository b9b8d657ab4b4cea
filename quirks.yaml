# yaml-language-server: $schema=schemas/quirks.json
# Known faults and limits of MPI releases. docs/quirks.md describes the format.
schema: 1
quirks:
  # Intel MPI

  - id: impi-window-info
    summary: Getting a window's info and setting it again returns an error.
    vendor: impi
    versions: ">=2021.15.0, <2021.17.0"
    tests: ["^window::info"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules
      note: The rule first had no upper bound; mpi4py later narrowed it.

  - id: impi-dynamic-windows-on-github
    summary: Dynamic windows fail on GitHub's CI runners.
    vendor: impi
    versions: ">=2021.14.0, <2021.15.0"
    when: {env: {GITHUB_ACTIONS: "true"}}
    tests: ["::flavor=dynamic"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  - id: impi-request-based
    summary: Request-based operations fail with more than one rank.
    vendor: impi
    versions: ">=2021.13.0"
    when: {ranks: ">1"}
    tests: ["::call=r"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  # MPICH

  - id: mpich-ch3-sock-shared-world
    summary: A query for a peer's part of a shared window returns the caller's own.
    vendor: mpich
    when: {device: "ch3:sock", ranks: ">1"}
    tests: ["^window::.*::flavor=shared::comm=world"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  - id: mpich-shared-windows-on-linux
    summary: Shared windows fail on Linux.
    vendor: mpich
    versions: ">=4.2.0, <4.3.0"
    when: {os: linux}
    tests: ["^window::.*::flavor=shared"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  # Open MPI

  - id: openmpi-windows-on-world
    summary: Created and allocated windows fail on MPI_COMM_WORLD.
    vendor: openmpi
    versions: "<1.4.0"
    tests: ["^window::.*::flavor=(create|allocate)::comm=world"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  - id: openmpi-rma-with-threads
    summary: Put, get, accumulate and fence fail on MPI_COMM_WORLD above thread level single.
    vendor: openmpi
    versions: "<1.4.0"
    when: {thread_level: ">single"}
    tests: ["^rma::(put_get|accumulate)::", "^sync::fence"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  # MS-MPI

  - id: msmpi-attach-detach
    summary: Attaching memory to a dynamic window and detaching it fails.
    vendor: msmpi
    versions: "<9.1.0"
    tests: ["^window::attach"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  # HP MPI

  - id: hpmpi-zero-count
    summary: Transfers with a count of 0 fail.
    vendor: HP MPI
    tests: ["^rma::zero_count"]
    expect: xfail
    links: ["https://github.com/mpi4py/mpi4py"]
    evidence:
      reported_by: mpi4py's skip rules

  # Providers, under outside suites. The source leaves these runs out and gives no symptom.

  - id: sockets-osu-put
    summary: The OSU put benchmarks are not expected to work over the sockets provider.
    vendor: any
    when: {provider: sockets}
    tests: ["^osu::osu_put"]
    expect: xfail
    links: ["https://github.com/ofiwg/libfabric"]
    evidence:
      reported_by: libfabric's CI driver

  - id: openmpi-osu-sockets-psm2
    summary: The OSU benchmarks are not expected to work over the sockets and psm2 providers.
    vendor: openmpi
    when: {provider: [sockets, psm2]}
    tests: ["^osu::"]
    expect: xfail
    links: ["https://github.com/ofiwg/libfabric"]
    evidence:
      reported_by: libfabric's CI driver

  - id: impi-imb-rma-verbs
    summary: IMB-RMA is not expected to work over the verbs provider.
    vendor: impi
    when: {provider: verbs}
    tests: ["^imb::IMB-RMA"]
    expect: xfail
    links: ["https://github.com/ofiwg/libfabric"]
    evidence:
      reported_by: libfabric's CI driver

  - id: impi-testlist-sockets-psm2
    summary: MPICH's tests are not expected to work over the sockets and psm2 providers.
    vendor: impi
    when: {provider: [sockets, psm2]}
    tests: ["^testlist::"]
    expect: xfail
    links: ["https://github.com/ofiwg/libfabric"]
    evidence:
      reported_by: libfabric's CI driver
