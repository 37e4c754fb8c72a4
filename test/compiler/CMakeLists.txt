find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(compiler_tests ${sources})
set_target_properties(compiler_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(compiler_tests PRIVATE -O0)
target_link_libraries(compiler_tests PRIVATE pcc_compiler GTest::gtest_main)

add_test(NAME compiler COMMAND compiler_tests --gtest_brief=1)
