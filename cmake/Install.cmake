include(CMakePackageConfigHelpers)

set(faro_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Faro")
install(TARGETS faro EXPORT FaroTargets)
install(DIRECTORY include/faro TYPE INCLUDE)
install(EXPORT FaroTargets NAMESPACE Faro:: DESTINATION "${faro_package_dir}")
write_basic_package_version_file(FaroConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/FaroConfig.cmake cmake/FaroDependencies.cmake "${PROJECT_BINARY_DIR}/FaroConfigVersion.cmake"
        DESTINATION "${faro_package_dir}")
