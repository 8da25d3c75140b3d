include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_package(nlohmann_json 3 REQUIRED)
find_package(pugixml REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
# The target has a namespace only from yaml-cpp 0.8 on.
collsim_layer(configs
  PUBLIC collsim_sim
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_include_directories(collsim_configs SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
collsim_embed(collsim_configs preset_files presets/*.yaml)
collsim_embed(collsim_configs example_files examples/*)
