schema: 1
name: mvapich
title: MVAPICH
aliases: [mvapich-plus, mvp]
based_on: mpich

identify:
  banner: '^MVAPICH Version\s*:\s*(\S+)'
  device: 'MVAPICH Device\s*:\s*(\S+)'

find:
  macro: MVAPICH_VERSION
  version: [MVAPICH_VERSION]

fetch:
  default: "4.1"
  sources:
    - {index: conda, packages: [mvapich]}

environment:
  compiler: MPICH_CC
  tuning: [MVP_, MV2_, MPIR_CVAR_, HYDRA_, FI_, UCX_]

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

path:
  rules:
    - {sign: '^device ch4:(\w+)', set: {netmod: "${1}"}}
    # Only the OFI netmod puts this key in MPI_INFO_ENV. The banner names the default one.
    - {sign: '^info num_close_nics$', set: {netmod: ofi}}

variants:
  - name: nolocal
    summary: Treats every rank as remote, so that RMA goes through the netmod.
    env: {MPIR_CVAR_NOLOCAL: "1"}
    path: {transport: network}
  - name: f08
    summary: Makes the one-sided calls through Fortran's mpi_f08 module.
    fortran: {wrapper: mpifort, compiler: MPICH_FC}
    path: {transport: shm}
