cmake_minimum_required(VERSION 4.4)
# C is for FindHDF5, which compiles a C program.
project(Faro VERSION 0.1.0 LANGUAGES C CXX)

# Faro has no modules, and looking for them would preprocess every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(FARO_BUILD_APPS "Build the faro command, the examples and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FARO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FARO_BUILD_PYTHON "Build the Python module, which needs nanobind" OFF)
option(FARO_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(FARO_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${FARO_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
if(FARO_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# pip cannot be told of a conda environment, so one that has its own MPI supplies the libraries.
if(SKBUILD AND EXISTS "$ENV{CONDA_PREFIX}/include/mpi.h")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

include(GNUInstallDirs)
include(cmake/FaroDependencies.cmake)

file(GLOB_RECURSE faro_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(faro STATIC ${faro_sources})
add_library(Faro::faro ALIAS faro)
set_target_properties(faro PROPERTIES POSITION_INDEPENDENT_CODE ON)
# With CMAKE_UNITY_BUILD, each folder is compiled as one file. Its private names are distinct, but other folders' are not.
set_target_properties(faro PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS faro_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${name}")
endforeach()
target_compile_features(faro PUBLIC cxx_std_23)
# None of these changes a result.
target_compile_options(faro PRIVATE -fno-semantic-interposition -ftree-vectorize -fno-trapping-math -fno-math-errno)
target_compile_definitions(faro PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_include_directories(faro
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(faro
  PUBLIC MPI::MPI_C Boost::serialization fmt::fmt
  PRIVATE Boost::mpi Boost::context Boost::json
          hdf5::hdf5_hl HDF5::HDF5 ZLIB::ZLIB Faro::zstd Faro::xxhash Faro::deflate Faro::iconv Threads::Threads rt
          Faro::isal Faro::blosc Faro::lzf Faro::netcdf ICU::uc PkgConfig::FARO_re2 ${CMAKE_DL_LIBS})

add_subdirectory(plugins)
include(cmake/Install.cmake)

if(FARO_BUILD_APPS OR FARO_BUILD_TESTS)
  add_subdirectory(apps)
endif()
if(FARO_BUILD_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(FARO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
