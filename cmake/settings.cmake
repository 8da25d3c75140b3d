set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers also go into a shared library, which shows only its public header's names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Sources are compiled in batches, which read the heavy headers once.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS \
-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
set(CMAKE_CXX_FLAGS_FUZZ "${CMAKE_CXX_FLAGS_SANITIZE} -fsanitize=fuzzer-no-link")

# Fused multiply-adds would make results depend on the processor.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)

if(CMAKE_BUILD_TYPE MATCHES "^(Sanitize|Fuzz)$")
  # Sanitizers and unity builds both draw false warnings from g++; the other builds give the true.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-w>)
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
endif()
# For CI: a new compiler's warning must not stop a user's build.
option(COLLSIM_WERROR "Treat warnings as errors" OFF)
if(COLLSIM_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)

# Optimising instrumented code takes longer than the tests spend in a reader or a writer.
function(collsim_unoptimised_for_sanitizers target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Sanitize>:-O0>)
endfunction()

# A library of every source file below the current directory, linked to the layers it may include.
function(collsim_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(collsim_${name} STATIC ${sources})
  target_include_directories(collsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(collsim_${name} ${ARGN})
  if(NOT name MATCHES "^(topologies|sim)$")
    collsim_unoptimised_for_sanitizers(collsim_${name})
  endif()
endfunction()
