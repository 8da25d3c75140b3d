# Here the outside program meets the linter and the sanitizers. check.sh builds it outside.
add_executable(outside outside/main.cpp)
target_link_libraries(outside PRIVATE collsim::collsim)
add_test(NAME api COMMAND outside)
