add_test(NAME layers COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/includes.py)
