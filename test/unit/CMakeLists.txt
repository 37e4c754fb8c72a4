find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtime_tests ${sources})
set_target_properties(runtime_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                                               UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(runtime_tests PRIVATE -O0)
target_include_directories(runtime_tests SYSTEM PRIVATE ${PCC_LEVEL_ZERO_HEADERS} ${PCC_OPENCL_HEADERS})
target_link_libraries(runtime_tests PRIVATE pcc_runtime_objects pcc_zstd GTest::gmock GTest::gtest_main)

find_program(PCC_TEST_CLANG NAMES clang-22 clang)
target_compile_definitions(runtime_tests PRIVATE PCC_TEST_CLANG="${PCC_TEST_CLANG}")
add_subdirectory(level_zero)

add_test(NAME unit COMMAND runtime_tests --gtest_brief=1)
# Debian's PoCL then has two devices, for a buffer to move between.
set_tests_properties(unit PROPERTIES ENVIRONMENT
  "PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;POCL_DEVICES=pthread pthread;PCC_TEST_NEEDS=opencl:1")

add_test(NAME unit/level_zero COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/level_zero/run env PCC_TEST_NEEDS=level_zero
                                      $<TARGET_FILE:runtime_tests> --gtest_brief=1
                                      --gtest_filter=*/level_zero*:devices.*:test_driver.*)
set_tests_properties(unit/level_zero PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
  "PCC_BUILD_DIR=${PROJECT_BINARY_DIR};PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
