find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(collsim_cli STATIC ${sources})
collsim_unoptimised_for_sanitizers(collsim_cli)
target_link_libraries(collsim_cli
  PUBLIC collsim_commands
  PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})

file(RELATIVE_PATH to_modules /${CMAKE_INSTALL_BINDIR} /${collsim_module_folder})
set_source_files_properties(launcher.cpp PROPERTIES
  COMPILE_DEFINITIONS COLLSIM_MODULE_FOLDER="${to_modules}")

add_executable(collsim main.cpp)
target_link_libraries(collsim PRIVATE collsim_cli)
set_target_properties(collsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Sweeps over several machines. -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON builds without.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_library(collsim_mpi MODULE mpi/mpi_communicator.cpp)
  target_include_directories(collsim_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(collsim_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(collsim_mpi PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(collsim collsim_mpi)
endif()
