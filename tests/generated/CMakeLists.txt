find_package(nlohmann_json 3 REQUIRED)

add_executable(generate main.cpp reference.cpp schema.cpp stubs.cpp)
target_link_libraries(generate PRIVATE collsim_commands nlohmann_json::nlohmann_json)
target_compile_options(generate PRIVATE -O0)
add_test(NAME generated COMMAND generate ${PROJECT_SOURCE_DIR})

# The system's Python is the one that sees the system's packages.
add_test(NAME schema WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/schema_test.py $<TARGET_FILE:collsim>)
