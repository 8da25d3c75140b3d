find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

pybind11_add_module(collsim_python NO_EXTRAS core.cpp)
target_link_libraries(collsim_python PRIVATE collsim_commands)
# The work is all in the layers below.
target_compile_options(collsim_python PRIVATE -O0)
set(package ${CMAKE_CURRENT_BINARY_DIR}/collsim)
set_target_properties(collsim_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

foreach(file __init__.py __init__.pyi _calls.py _core.pyi py.typed)
  configure_file(collsim/${file} ${package}/${file} COPYONLY)
endforeach()
if(SKBUILD)
  install(TARGETS collsim_python DESTINATION collsim)
endif()
