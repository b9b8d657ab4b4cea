schema: 1
name: mpich
title: MPICH
aliases: [mpich2, mpich3, mpich4]

identify:
  banner: '^MPICH Version:\s*(\S+)'
  # A build with two netmods lists both, and uses the first.
  device: 'MPICH Device:\s*(\S+)'

find:
  macro: MPICH_VERSION
  version: [MPICH_VERSION]
  suffix: .mpich

fetch:
  default: 4.3.2
  sources:
    - {index: conda, packages: [mpich]}
    - {index: pypi, packages: [mpich]}

environment:
  compiler: MPICH_CC
  tuning: [MPIR_CVAR_, MPICH_, HYDRA_, FI_, UCX_]

launch:
  env: [-genv, "{key}", "{value}"]
  pmix: '--with-pmi(lib)?=pmix|--with-pmix=/|^MPIR_CVAR_PMI_VERSION=x$'
  rules:
    - args: [-n, "{ranks}"]
    - {unless: [pmix], srun_args: [--mpi=pmi2]}
    - {when: [pmix], srun_args: [--mpi=pmix]}
    - when: [ppn]
      args: [-ppn, "{ppn}"]
    - when: [hosts]
      args: [-hosts, "{hosts}"]
    - when: [remote_shell]
      args: [-launcher, ssh, -launcher-exec, "{remote_shell}"]
    - when: [provider]
      proof: ['libfabric provider: (\S+)']
      device: ch4:ofi
      env:
        FI_PROVIDER: "{provider}"
        MPIR_CVAR_CH4_NETMOD: ofi
        MPIR_CVAR_NOLOCAL: "1"
        MPIR_CVAR_DEBUG_SUMMARY: "1"
        MPIR_CVAR_CH4_OFI_CAPABILITY_SETS_DEBUG: "1"

path:
  rules:
    - {sign: '^device ch4:(\w+)', set: {netmod: "${1}"}}
    # Only the OFI netmod puts this key in MPI_INFO_ENV. The banner names the default one.
    - {sign: '^info num_close_nics$', set: {netmod: ofi}}

variants:
  - name: nolocal
    summary: Treats every rank as remote, so that RMA goes through the default netmod.
    env: {MPIR_CVAR_NOLOCAL: "1"}
    path: {transport: network}
  - name: ofi
    summary: Sends RMA through the OFI netmod, with shared memory off.
    since: "4.0"
    device: ch4:ofi
    env: {MPIR_CVAR_CH4_NETMOD: ofi, MPIR_CVAR_NOLOCAL: "1"}
    path: {transport: network, netmod: ofi}
  - name: ucx-tcp
    summary: Sends RMA through the UCX netmod over TCP, with shared memory off.
    since: "4.2"
    device: ch4:ucx
    env: {MPIR_CVAR_CH4_NETMOD: ucx, MPIR_CVAR_NOLOCAL: "1", UCX_TLS: "tcp,self"}
    path: {transport: network, netmod: ucx}
  - name: abi
    summary: Calls the library through the standard ABI, with the standard's own constants.
    since: "5.0.2"
    abi: [-mpi-abi]
    path: {transport: shm}
  - name: f08
    summary: Makes the one-sided calls through Fortran's mpi_f08 module.
    fortran: {wrapper: mpifort, compiler: MPICH_FC}
    path: {transport: shm}
