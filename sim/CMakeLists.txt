find_package(NLopt REQUIRED)

collsim_layer(sim
  PUBLIC collsim_topologies collsim_kernels Threads::Threads
  PRIVATE NLopt::nlopt)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set_source_files_properties(engine/engine.cpp engine/progress.cpp engine/max_min_solver.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
endif()
# Vectorised whatever the build's own level.
set_source_files_properties(fast_path/round.cpp PROPERTIES COMPILE_OPTIONS -O3)
