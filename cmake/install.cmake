# What `cmake --install` and the Debian package hold. Presets, examples and pages are in the program.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/collsim)
install(TARGETS collsim)
install(TARGETS collsim_api EXPORT collsim)
install(DIRECTORY api/include/ TYPE INCLUDE)
install(EXPORT collsim NAMESPACE collsim:: FILE collsim-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(collsim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/collsim-config-version.cmake DESTINATION ${package_folder})
if(TARGET collsim_mpi)
  install(TARGETS collsim_mpi DESTINATION ${collsim_module_folder})
endif()

install(FILES configs/scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/collsim)
install(FILES scripts/completion.bash RENAME collsim
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# What the manual links to, at the same relative paths.
install(DIRECTORY configs/examples configs/presets DESTINATION ${CMAKE_INSTALL_DOCDIR}/configs)
foreach(file configs/scenario.schema.json scripts/packages.sh tests/bench/bare_loops.cpp
    tests/validation/runs.csv tests/validation/points.csv tests/validation/training.jsonl
    reports/pages/vendor/README.md reports/pages/vendor/LICENSES.txt)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of collective communication between GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Times ring, tree and in-network collectives on a cluster described in
YAML, stragglers included, and checks them on real numbers.")
set(CPACK_PACKAGE_CONTACT "The collsim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
