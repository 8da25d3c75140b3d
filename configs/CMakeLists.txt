include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_package(yaml-cpp REQUIRED)
# The target has a namespace only from yaml-cpp 0.8 on.
collsim_layer(configs
  PUBLIC collsim_sim
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
collsim_embed(collsim_configs preset_files presets/*.yaml)
