option(COLLSIM_BENCH "Build the benchmarks, which need SimGrid" OFF)

add_executable(reduction_bench EXCLUDE_FROM_ALL reduction_bench.cpp)
target_link_libraries(reduction_bench PRIVATE collsim_kernels fmt::fmt)

if(COLLSIM_BENCH)
  add_executable(bare_loops bare_loops.cpp)
  target_link_libraries(bare_loops PRIVATE collsim_topologies fmt::fmt)
  target_compile_options(bare_loops PRIVATE -O3 -march=native)

  find_library(SIMGRID_LIBRARY simgrid REQUIRED)
  find_path(SIMGRID_INCLUDE_DIR simgrid/s4u.hpp REQUIRED)
  add_executable(simgrid_bench simgrid_bench.cpp)
  target_include_directories(simgrid_bench SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
  target_link_libraries(simgrid_bench PRIVATE ${SIMGRID_LIBRARY} Boost::headers fmt::fmt)
endif()
