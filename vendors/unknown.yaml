# Any other MPI. The standard specifies little more of mpiexec than `-n`, so the ranks get their
# environment through env(1), and placement is left to --launcher-arg.
schema: 1
name: unknown
title: an unknown MPI

launch:
  rules:
    - args: [-n, "{ranks}"]
