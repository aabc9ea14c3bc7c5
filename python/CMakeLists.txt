# The module faro._core. The build folder gets the whole package, so PYTHONPATH=BUILD/python runs it in place.

execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(faro_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(faro_python PRIVATE ../src)
# Without NDEBUG, nanobind checks the interpreter's lock at each change of a reference count.
target_compile_definitions(faro_python PRIVATE FARO_VERSION="${PROJECT_VERSION}" NDEBUG)
target_compile_definitions(nanobind-static PRIVATE NDEBUG)
target_link_libraries(faro_python PRIVATE Faro::faro)
target_link_options(faro_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(faro_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY faro UNITY_BUILD OFF FARO_HAS_OWN_RPATH ON
  BUILD_RPATH "${PROJECT_BINARY_DIR}/plugins" INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

if(TARGET benchmarks)
  add_dependencies(benchmarks faro_python)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" faro/*.py)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/faro")
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()

# What a wheel holds, beside the Python.
install(TARGETS faro_python DESTINATION faro COMPONENT python EXCLUDE_FROM_ALL)
if(TARGET faro_parquet)
  install(TARGETS faro_parquet DESTINATION faro COMPONENT python EXCLUDE_FROM_ALL)
endif()
if(FARO_ARROW_BUNDLE)
  install(DIRECTORY "${FARO_ARROW_BUNDLE}/lib/" DESTINATION faro COMPONENT python EXCLUDE_FROM_ALL)
endif()
