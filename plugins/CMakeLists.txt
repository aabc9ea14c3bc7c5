# Parquet is a plugin, so that a job that reads none loads none of Arrow's hundred libraries.

set(FARO_ARROW_BUNDLE "" CACHE PATH "A folder that scripts/get-arrow has filled. Without it, CMake looks for an Arrow")

# Programs look for the plugin here even if there is none, so that one can be added later.
set(plugin_dir "${CMAKE_INSTALL_LIBDIR}/faro")
set(needs_rpath "$<NOT:$<BOOL:$<TARGET_PROPERTY:FARO_HAS_OWN_RPATH>>>")
target_link_options(faro INTERFACE
  "$<BUILD_INTERFACE:$<${needs_rpath}:LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR}>>"
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${plugin_dir}>")

if(FARO_ARROW_BUNDLE)
  add_library(Faro::arrow INTERFACE IMPORTED)
  file(GLOB arrow_library "${FARO_ARROW_BUNDLE}/lib/faro-libarrow.so.*")
  target_include_directories(Faro::arrow INTERFACE "${FARO_ARROW_BUNDLE}/include")
  target_link_libraries(Faro::arrow INTERFACE "${FARO_ARROW_BUNDLE}/lib/faro-libparquet.so" "${arrow_library}")
  install(DIRECTORY "${FARO_ARROW_BUNDLE}/lib/" DESTINATION "${plugin_dir}")
else()
  find_package(Parquet 25 CONFIG QUIET)
  if(NOT Parquet_FOUND)
    message(STATUS "Building without Parquet, which needs Apache Arrow 25: see scripts/get-arrow")
    file(REMOVE "${CMAKE_CURRENT_BINARY_DIR}/libfaro_parquet.so")
    return()
  endif()
  add_library(Faro::arrow INTERFACE IMPORTED)
  target_link_libraries(Faro::arrow INTERFACE Parquet::parquet_shared)
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS parquet/*.cpp)
add_library(faro_parquet MODULE ${plugin_sources})
target_compile_features(faro_parquet PRIVATE cxx_std_23)
target_include_directories(faro_parquet PRIVATE ../include ../src)
target_link_libraries(faro_parquet PRIVATE Faro::arrow)
set_target_properties(faro_parquet PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
if(NOT FARO_ARROW_BUNDLE)
  set_target_properties(faro_parquet PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
add_dependencies(faro faro_parquet)
install(TARGETS faro_parquet DESTINATION "${plugin_dir}")
