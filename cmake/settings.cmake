set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Fused multiply-adds would make results depend on the processor.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-Wall;-Wextra;-Wpedantic;-Werror>")
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)

# A library of every source file below the current directory, linked to the layers it may include.
function(collsim_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(collsim_${name} STATIC ${sources})
  target_include_directories(collsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(collsim_${name} ${ARGN})
endfunction()
