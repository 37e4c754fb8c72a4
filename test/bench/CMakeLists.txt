# Keeps the benchmarks building and right. Their speed is never a test.
add_test(NAME bench COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/bench.py --quick
                            --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/quick)
set_tests_properties(bench PROPERTIES PROCESSORS 2 ENVIRONMENT "PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
