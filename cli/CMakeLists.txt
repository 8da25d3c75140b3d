find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(collsim_cli STATIC ${sources})
target_link_libraries(collsim_cli PUBLIC collsim_configs collsim_reports PRIVATE CLI11::CLI11)

add_executable(collsim main.cpp)
target_link_libraries(collsim PRIVATE collsim_cli)
set_target_properties(collsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
