include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_package(nlohmann_json 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 3.24 REQUIRED)

collsim_layer(reports
  PUBLIC collsim_sim
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml SQLite::SQLite3)
target_compile_definitions(collsim_reports PRIVATE COLLSIM_VERSION="${PROJECT_VERSION}")
collsim_embed(collsim_reports page_files pages/web/* pages/vendor/*.js pages/vendor/*.txt)
