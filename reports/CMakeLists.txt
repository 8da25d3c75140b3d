find_package(nlohmann_json 3 REQUIRED)

collsim_layer(reports PUBLIC collsim_sim PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(collsim_reports PRIVATE COLLSIM_VERSION="${PROJECT_VERSION}")
