if(NOT TESSERA_PYTHON)
  return()
endif()

set(pytest ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME Python COMMAND ${pytest} -m "not slow")
add_test(NAME SlowPython COMMAND ${pytest} -m slow)
set_tests_properties(Python SlowPython PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=" TIMEOUT 600)
set_tests_properties(SlowPython PROPERTIES LABELS slow TIMEOUT 7200)
