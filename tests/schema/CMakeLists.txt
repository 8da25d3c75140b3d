# The system's Python is the one that sees the system's packages.
add_test(NAME schema WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/in_step.py $<TARGET_FILE:collsim>)
