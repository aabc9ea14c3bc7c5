# All that Faro needs, without root:  micromamba create -f environment.yml
name: faro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - openmpi
  - libboost-devel
  - libboost-mpi
  - hdf5=*=mpi_openmpi_*
  - fmt
  - cli11
  - xxhash
  - zlib
  - libdeflate
  - zstd
