find_package(NLopt REQUIRED)

collsim_layer(sim
  PUBLIC collsim_topologies collsim_kernels Threads::Threads
  PRIVATE NLopt::nlopt)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set_source_files_properties(engine/engine.cpp engine/progress.cpp engine/sharing.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
endif()
# Vectorised whatever the build's own level.
set_source_files_properties(shortcuts/round.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd")
