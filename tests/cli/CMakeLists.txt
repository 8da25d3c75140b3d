find_package(nlohmann_json 3 REQUIRED)

collsim_tests(cli collsim_cli nlohmann_json::nlohmann_json)

find_package(SQLite3 REQUIRED)
target_link_libraries(cli_tests PRIVATE SQLite::SQLite3)
# These tests start the program itself, under the launcher where there is one.
add_dependencies(cli_tests collsim)
set(launcher "")
if(TARGET collsim_mpi)
  set(launcher ${MPIEXEC_EXECUTABLE})
endif()
target_compile_definitions(cli_tests PRIVATE
  COLLSIM_PROGRAM="$<TARGET_FILE:collsim>" COLLSIM_LAUNCHER="${launcher}")
