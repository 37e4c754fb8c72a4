# The C++ in each page of the manual is compiled, and its links are followed.
file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md
     ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  add_test(NAME ${page} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_page.py ${page} ${PROJECT_BINARY_DIR}/bin/pcc-c++)
  set_tests_properties(${page} PROPERTIES ENVIRONMENT
                       "PCC_CXX=${PCC_TEST_CXX};PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
