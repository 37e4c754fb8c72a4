set(runner ${CMAKE_COMMAND} -E env PCC_CXX=${PCC_TEST_CXX} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
           --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR})

pcc_find_tests(files *.c *.cpp)
foreach(file ${files})
  set(name programs/${file})
  add_test(NAME ${name}:build COMMAND ${runner} --build-only ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name}:build PROPERTIES FIXTURES_SETUP ${name})

  file(STRINGS ${file} refusals REGEX "// <- refused")
  if(refusals)
    continue()
  endif()
  foreach(device ${PCC_TEST_DEVICES})
    add_test(NAME ${name}:${device} COMMAND ${runner} --run-only --device ${device} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name}:${device} PROPERTIES FIXTURES_REQUIRED ${name}
                                                      SKIP_REGULAR_EXPRESSION "0 passed, 0 failed, 1 skipped")
  endforeach()
endforeach()
