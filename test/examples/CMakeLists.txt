# Each example is tested by the very command that its "Run:" line gives, from the root of the source tree.
# A command that exits with 77 has said that this machine lacks something.
file(GLOB_RECURSE examples RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
list(FILTER examples EXCLUDE REGEX "ray_tracer/(materials|shapes)")
foreach(example ${examples})
  add_test(NAME ${example} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND bash -ec [[command=$(sed -n 's|^/// Run: *||p' "$0"); eval "${command:?$0 has no Run line}"]] ${example})
  set_tests_properties(${example} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "PCC_BUILD_DIR=${PROJECT_BINARY_DIR};PCC_CXX=${PCC_TEST_CXX};PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;PCC_SKIP_PACKAGES=1")
endforeach()
