add_test(NAME released
  COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --collsim $<TARGET_FILE:collsim>)
