# Shared, with every layer inside it, so that its users need none of collsim's dependencies' headers.
add_library(collsim_api SHARED experiment.cpp)
add_library(collsim::collsim ALIAS collsim_api)
target_link_libraries(collsim_api PRIVATE collsim_configs collsim_reports)
target_include_directories(collsim_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(collsim_api PUBLIC cxx_std_20)
set_target_properties(collsim_api PROPERTIES
  OUTPUT_NAME collsim EXPORT_NAME collsim
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
