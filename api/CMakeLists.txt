include(${PROJECT_SOURCE_DIR}/cmake/model_version.cmake)

collsim_model_version(collsim_model_version)

# The program and the Python module hold these themselves, and so need no shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(collsim_commands OBJECT ${sources})
collsim_unoptimised_for_sanitizers(collsim_commands)
target_include_directories(collsim_commands PUBLIC include)
target_link_libraries(collsim_commands PUBLIC collsim_configs collsim_reports collsim_model_version)

# Shared, with every layer inside it, so that its users need none of collsim's dependencies' headers.
add_library(collsim_api SHARED)
add_library(collsim::collsim ALIAS collsim_api)
target_link_libraries(collsim_api PRIVATE collsim_commands)
target_include_directories(collsim_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(collsim_api PUBLIC cxx_std_20)
set_target_properties(collsim_api PROPERTIES
  OUTPUT_NAME collsim EXPORT_NAME collsim
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
