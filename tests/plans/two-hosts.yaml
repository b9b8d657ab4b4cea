# Run by tests/scripts/two-hosts, on the hosts that tests/scripts/with-hosts makes.
schema: 1
name: Two test hosts
vars: {shell: ssh, full_libfabric: /usr/lib/x86_64-linux-gnu/libfabric.so.1}
mpis:
  - {name: mpich, vendor: mpich, version: 4.3.2}
  - {name: impi, vendor: impi, version: 2021.17.2}
  - {name: openmpi, vendor: openmpi, version: 5.0.11}
providers:
  - {core: tcp, env: {FI_TCP_IFACE: eth0}}
  - {core: sockets, env: {FI_SOCKETS_IFACE: eth0}}
  - {core: udp, util: rxd, env: {FI_UDP_IFACE: eth0}}
placements:
  - {name: pair, hosts: [node1, node2], ppn: 1, remote_shell: $shell}
rules:
  # Intel's own libfabric has no sockets provider.
  - {when: {vendor: impi, core: sockets}, env: {I_MPI_OFI_LIBRARY: $full_libfabric}}
  - {when: {vendor: openmpi, core: tcp}, skip: Open MPI 5 has no way to send RMA over tcp}
  - {when: {vendor: [mpich, impi], core: udp}, skip: two providers are enough}
suites:
  - kind: fi_info
  - kind: fencepost
    tests: ["rma::calls::flavor=create", "sync::lock_counter::flavor=allocate", "atomic::tickets::flavor=create"]
  - {kind: testlist, path: testlist}
  - {kind: imb, path: $mpi_home/bin/IMB-RMA, tests: [Unidir_put, Accumulate], args: [-msglog, "2:4", -iter, "10"], only: {vendor: impi}}
