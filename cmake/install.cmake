# What `cmake --install` copies. The folders are fixed, because pcc-c++ finds its parts by their place beside it, and
# so an installation can be moved. docs/building.md lists the components.
include(CMakePackageConfigHelpers)

install(TARGETS pcc EXPORT pcc-targets
        LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION include)
install(TARGETS pcc-info DESTINATION bin COMPONENT runtime)
set_target_properties(pcc-info PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(FILES LICENSE DESTINATION share/doc/pcc-kernels COMPONENT runtime)
install(DIRECTORY runtime/include/pcc DESTINATION include COMPONENT development)

set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/pcc-config.cmake.in ${generated}/pcc-config.cmake
                              INSTALL_DESTINATION lib/cmake/pcc NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${generated}/pcc-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/pcc.pc.in ${generated}/pcc.pc @ONLY)
install(EXPORT pcc-targets NAMESPACE pcc:: DESTINATION lib/cmake/pcc COMPONENT development)
install(FILES ${generated}/pcc-config.cmake ${generated}/pcc-config-version.cmake cmake/pcc-translate.cmake
        DESTINATION lib/cmake/pcc COMPONENT development)
install(FILES ${generated}/pcc.pc DESTINATION lib/pkgconfig COMPONENT development)

if(TARGET pcc_translator)
  install(TARGETS pcc-c++ pcc-cc DESTINATION bin COMPONENT development)
  install(TARGETS pcc_translator pcc-spirv pcc-link DESTINATION libexec/pcc COMPONENT development)
  install(TARGETS pcc-plugin DESTINATION lib COMPONENT development)
  set_target_properties(pcc_translator pcc-spirv pcc-link pcc-plugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

  # Debian has an unrelated /usr/bin/pcc, so the .deb leaves out that name and nothing else depends on it.
  foreach(name pcc pcc-translate)
    file(CREATE_LINK ../libexec/pcc/pcc ${generated}/${name} SYMBOLIC)
  endforeach()
  install(FILES ${generated}/pcc-translate DESTINATION bin COMPONENT development)
  install(FILES ${generated}/pcc DESTINATION bin COMPONENT short_name)
endif()
