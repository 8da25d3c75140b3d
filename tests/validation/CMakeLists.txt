# The sanitizers would make its 2,300 runs slow, and the other tests take the same paths.
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
  add_test(NAME accuracy
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/score.py --collsim $<TARGET_FILE:collsim>)
  add_test(NAME accuracy_blind
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/score.py --blind --collsim $<TARGET_FILE:collsim>)
  add_test(NAME hunt
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/hunt.py --every 9 --collsim $<TARGET_FILE:collsim>)
  add_test(NAME planted
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/planted.py --jobs 20 --collsim $<TARGET_FILE:collsim>)
  foreach(runs training training_blind memory)
    add_test(NAME published_${runs}
      COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/steps.py ${runs} --collsim $<TARGET_FILE:collsim>)
  endforeach()
  add_test(NAME training_accuracy
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/training.py --collsim $<TARGET_FILE:collsim>)
endif()
