find_package(nlohmann_json 3 REQUIRED)

collsim_tests(cli collsim_cli nlohmann_json::nlohmann_json)
