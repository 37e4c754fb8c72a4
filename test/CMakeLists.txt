# Tests are found by their place, so adding one needs no change here. docs/testing.md describes each kind.

file(GLOB subfolders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM subfolders REPLACE "/CMakeLists.txt$" "")
if(NOT PCC_BUILD_TRANSLATOR)
  list(FILTER subfolders INCLUDE REGEX "/unit$")
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(PCC_TEST_CXX ${CMAKE_CXX_COMPILER} CACHE STRING "The host compiler that pcc-c++ uses in tests")
set(PCC_TEST_DEVICES cpu opencl cuda CACHE STRING "The values of PCC_DEVICE that test programs run with")

# Sets `result` to the files below the current folder that match the patterns, leaving out folders named Inputs.
function(pcc_find_tests result)
  file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  list(FILTER files EXCLUDE REGEX "(^|/)Inputs/")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

foreach(folder ${subfolders})
  add_subdirectory(${folder})
endforeach()
