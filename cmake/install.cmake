include(CMakePackageConfigHelpers)

set(package_directory share/cmake/lode)
write_basic_package_version_file(lode-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/lode DESTINATION include)
install(TARGETS lode EXPORT lode-targets)
install(EXPORT lode-targets NAMESPACE lode:: DESTINATION ${package_directory})
install(FILES cmake/lode-config.cmake cmake/lode-dependencies.cmake
              ${PROJECT_BINARY_DIR}/lode-config-version.cmake
        DESTINATION ${package_directory})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/lode)
install(DIRECTORY docs DESTINATION share/doc/lode)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.cache/" "/__pycache__/"
      "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  include(CPack)
endif()
