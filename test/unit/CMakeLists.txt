find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtime_tests ${sources})
set_target_properties(runtime_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                                               UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(runtime_tests PRIVATE -O0)
target_link_libraries(runtime_tests PRIVATE pcc_runtime_objects GTest::gmock GTest::gtest_main)

add_test(NAME unit COMMAND runtime_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT "PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
