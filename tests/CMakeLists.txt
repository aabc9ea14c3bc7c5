find_package(GTest CONFIG REQUIRED)
set(FARO_SAMPLES "" CACHE PATH "A folder of other programs' files. The tests that read it are skipped without it")
set(FARO_PEERS_PYTHON "" CACHE FILEPATH "A Python with DuckDB, pyarrow, Polars and pandas. Tests that need them skip without it")
find_program(FARO_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has h5py")

add_library(harness OBJECT support/harness.cpp)
target_include_directories(harness PUBLIC . ../src)
target_compile_definitions(harness PRIVATE FARO_PYTHON="${FARO_PYTHON}")
target_compile_definitions(harness PUBLIC FARO_HAS_PARQUET=$<TARGET_EXISTS:faro_parquet>)
target_link_libraries(harness PUBLIC Faro::faro GTest::gmock)

file(GLOB library_test_sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(library_tests ${library_test_sources})
target_link_libraries(library_tests PRIVATE harness)
target_compile_definitions(library_tests PRIVATE FARO_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
# It instantiates most of the API many times over, so it is built for a quick compile.
target_compile_options(library_tests PRIVATE -Og)

# These suit one shared machine, and would slow a cluster down, so the library never sets them.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_COMPONENTS=-gl,-opencl,-pci,-linuxio
  MPIR_CVAR_ENABLE_HEAVY_YIELD=1 MPIR_CVAR_POLLS_BEFORE_YIELD=10
  ASAN_OPTIONS=detect_leaks=0 FARO_MEMORY= FARO_PARALLELISM= FARO_CHECKPOINT_DIR= FARO_RESUME= FARO_REPORT= FARO_PROGRESS=
  FARO_ROUTE=)

# faro_test(NAME [ENVIRONMENT NAME=VALUE...] COMMAND ...)
function(faro_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "ENVIRONMENT;COMMAND")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                                          ENVIRONMENT "${mpi_environment};${test_ENVIRONMENT}")
endfunction()

set(run_library_tests $<TARGET_FILE:library_tests> --gtest_brief=1 --gtest_color=no --samples=${FARO_SAMPLES})
foreach(ranks IN ITEMS 1 2 3 7)
  faro_test(library_${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${run_library_tests})
endforeach()
# In three parts, since under the sanitizers all of it takes longer than one test may.
foreach(shard RANGE 2)
  set(tiny_part FARO_MEMORY=32K GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX=${shard})
  faro_test(library_tiny_budget_${shard} ENVIRONMENT ${tiny_part} COMMAND ${MPIEXEC_EXECUTABLE} -n 3 ${run_library_tests})
  # As if on nodes of 3, 3 and 1 ranks.
  faro_test(library_by_nodes_${shard} ENVIRONMENT ${tiny_part} FARO_ROUTE=3
                                      COMMAND ${MPIEXEC_EXECUTABLE} -n 7 ${run_library_tests})
endforeach()

# faro_program_tests(TOPIC... [UNDER SCRIPT] [PYTHON PATH] [PREFIX OF_THEIR_NAMES])
function(faro_program_tests)
  cmake_parse_arguments(PARSE_ARGV 0 tests "" "UNDER;PYTHON;PREFIX" "")
  if(NOT tests_PYTHON)
    set(tests_PYTHON ${FARO_PYTHON})
  endif()
  foreach(topic IN LISTS tests_UNPARSED_ARGUMENTS)
    faro_test(${tests_PREFIX}${topic}
      ENVIRONMENT FARO_BUILD=${PROJECT_BINARY_DIR} FARO_SAMPLES=${FARO_SAMPLES}
                  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/programs
      COMMAND ${tests_UNDER} ${tests_PYTHON} -B -m unittest test_${topic})
  endforeach()
endfunction()

function(faro_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE . ../apps)
  target_link_libraries(${name} PRIVATE Faro::faro)
  target_compile_options(${name} PRIVATE -Og)
endfunction()

faro_test_program(frame_machine programs/frame_machine.cpp)
faro_program_tests(frames spark_sql sql_fuzz)

# Any compiler checks the fuzz target, but only Clang has libFuzzer to link it to.
add_library(csv_fuzz_target OBJECT fuzz/csv_fuzzer.cpp)
target_include_directories(csv_fuzz_target PRIVATE .)
target_link_libraries(csv_fuzz_target PUBLIC Faro::faro)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(csv_fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(csv_fuzzer PRIVATE csv_fuzz_target -fsanitize=fuzzer)
endif()

if(FARO_SANITIZE)
  set_tests_properties(library_2_ranks PROPERTIES TIMEOUT 1200)  # it takes about 400 s, and a busy machine is no hang
  add_custom_target(sanitized_tests DEPENDS library_tests frame_machine)
  return()  # sanitizers cannot start under a memory cap, and the other programs add no library code to check
endif()

# Loops are compiled twice, and this runs the copy for processors without AVX2, on an emulated one.
faro_test(library_without_avx2
  COMMAND sh -c "command -v qemu-x86_64 || exit 77 && exec qemu-x86_64 -cpu Nehalem \"$@\"" sh ${run_library_tests}
          --gtest_filter=Formulas.*:Grouping.*:Csv.*:Encodings.*:FrameJoins.*:Text.*:Optimizer.*)

add_executable(large_tests large/memory_test.cpp)
target_link_libraries(large_tests PRIVATE harness)
set(run_large_tests $<TARGET_FILE:large_tests> --gtest_brief=1 --gtest_color=no)
set(under_a_hard_cap ${MPIEXEC_EXECUTABLE} -n 2 prlimit --data=134217728 ${run_large_tests})
faro_test(large_under_a_hard_cap COMMAND ${under_a_hard_cap} --gtest_filter=Memory.*)
faro_test(large_frames_under_a_hard_cap COMMAND ${under_a_hard_cap} --gtest_filter=FrameMemory.*)
faro_test(large_grids_under_a_hard_cap COMMAND ${under_a_hard_cap} --gtest_filter=GridMemory.*)
faro_test(large_parquet_under_a_hard_cap COMMAND ${under_a_hard_cap} --gtest_filter=ParquetMemory.*)
faro_test(large_limits COMMAND ${MPIEXEC_EXECUTABLE} -n 2 ${run_large_tests} --gtest_filter=Limits.*)
faro_test(slow_past_2_GiB COMMAND ${MPIEXEC_EXECUTABLE} -n 2 ${run_large_tests} --gtest_filter=Slow.*)

faro_test_program(scenarios programs/scenarios.cpp)
faro_test_program(spark_ports spark/main.cpp spark/operations.cpp spark/partitioning.cpp)
faro_test_program(restartable programs/restartable.cpp)
faro_test_program(reported programs/reported.cpp)
add_library(no_locks SHARED programs/no_locks.cpp)
add_library(faulty_sync SHARED programs/faulty_sync.cpp)
faro_program_tests(jobs output files spark spark_frames examples command compiling restart report)
add_library(through_arrow MODULE programs/through_arrow.cpp)
target_link_libraries(through_arrow PRIVATE Faro::faro)
faro_program_tests(drawn arrow parquet grids manual PYTHON ${FARO_PEERS_PYTHON})
if(TARGET faro_python)
  set(python_path "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/programs")
  set(python_environment ${python_path} FARO_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
  set(run_python_tests ${Python_EXECUTABLE} -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/python -p)
  foreach(ranks IN ITEMS 1 2)
    faro_test(python_${ranks}_ranks ENVIRONMENT ${python_environment}
                                    COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} ${run_python_tests} test_*.py)
  endforeach()
  faro_test(python_tiny_budget ENVIRONMENT ${python_environment} FARO_MEMORY=64K
                               COMMAND ${MPIEXEC_EXECUTABLE} -n 3 ${run_python_tests} test_[adr]*.py)
  faro_test(python_jobs ENVIRONMENT ${python_environment} COMMAND ${Python_EXECUTABLE} -m unittest test_python_jobs)
endif()
faro_program_tests(slurm UNDER ${PROJECT_SOURCE_DIR}/scripts/with-slurm)
faro_program_tests(hosts UNDER ${PROJECT_SOURCE_DIR}/scripts/with-hosts)
faro_test_program(on_nfs programs/on_nfs.cpp)
faro_program_tests(nfs PREFIX slow_)
set_tests_properties(slow_nfs PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
