# The code and the commands in each page of the manual are run, and its links are followed.
file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md
     ${PROJECT_SOURCE_DIR}/examples/*.md ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/reference/*.md)
add_test(NAME docs/links WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py ${pages})
foreach(page ${pages})
  add_test(NAME ${page} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py ${page} ${PROJECT_BINARY_DIR})
  set_tests_properties(${page} PROPERTIES ENVIRONMENT
                       "PCC_CXX=${PCC_TEST_CXX};PCC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
