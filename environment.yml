# All that Faro needs, without root:  micromamba create -f environment.yml
name: faro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - openmpi
  - libboost-devel
  - libboost-mpi
  - hdf5=*=mpi_openmpi_*
  - libnetcdf=*=mpi_openmpi_*
  - blosc
  - liblzf
  - fmt
  - cli11
  - xxhash
  - zlib
  - libdeflate
  - isa-l
  - icu
  - re2
  - pkg-config
  - zstd
  - libparquet=25
