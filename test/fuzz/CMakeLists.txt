# The same few cases on every run. docs/testing.md says how to run more.
set(devices ${PCC_TEST_DEVICES})
list(FILTER devices INCLUDE REGEX "^(cpu|opencl)")
list(JOIN devices "," devices)
add_test(NAME fuzz COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --count 24 --batch 24 --schedules 2
                           --device ${devices} --shrink-seconds 0
                           --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(fuzz PROPERTIES ENVIRONMENT "PCC_CXX=${PCC_TEST_CXX}")
