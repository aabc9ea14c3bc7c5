include("${CMAKE_CURRENT_LIST_DIR}/FaroDependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/FaroTargets.cmake")
