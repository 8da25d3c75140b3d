add_executable(through_cpp through_cpp.cpp)
target_link_libraries(through_cpp PRIVATE collsim::collsim)

if(TARGET collsim_python)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py)
  set_property(TEST python PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python MPLBACKEND=agg
    COLLSIM=$<TARGET_FILE:collsim> THROUGH_CPP=$<TARGET_FILE:through_cpp>)
endif()
