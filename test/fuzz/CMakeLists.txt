# The same cases on every run, for about a minute. docs/testing.md says how to run more.
function(pcc_add_fuzz_test name)
  add_test(NAME fuzz/${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py ${ARGN}
    --shrink-seconds 0 --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

set(devices ${PCC_TEST_DEVICES})
list(FILTER devices INCLUDE REGEX "^(cpu|opencl)")
list(JOIN devices "," devices)
pcc_add_fuzz_test(optimised --seed 1000 --count 16 --device ${devices} --optimise --host ${PCC_TEST_CXX})
pcc_add_fuzz_test(quick --count 120 --device cpu --host ${LLVM_TOOLS_BINARY_DIR}/clang++)

# The fifth variant shares each loop with the CPU.
add_test(NAME spirv/fuzz COMMAND ${PROJECT_SOURCE_DIR}/test/unit/level_zero/run --on ${PROJECT_BINARY_DIR}/intel
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --seed 3000 --count 12 --spirv --variants 6
  --device level_zero --host ${LLVM_TOOLS_BINARY_DIR}/clang++
  --shrink-seconds 0 --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/spirv)
set_tests_properties(spirv/fuzz PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT PCC_BUILD_DIR=${PROJECT_BINARY_DIR})

add_test(NAME fuzz/arbitrary COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/arbitrary/arbitrary.py
  --count 100 --device cpu --host ${LLVM_TOOLS_BINARY_DIR}/clang++
  --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/arbitrary)
add_test(NAME fuzz/arbitrary_c COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/arbitrary/arbitrary.py
  --count 30 --language c --device cpu --host ${LLVM_TOOLS_BINARY_DIR}/clang++
  --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/arbitrary_c)
add_test(NAME fuzz/arbitrary_files COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/arbitrary/arbitrary.py
  --count 15 --several-files --device cpu --host ${LLVM_TOOLS_BINARY_DIR}/clang++
  --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/arbitrary_files)

add_test(NAME fuzz/openmp COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/arbitrary/arbitrary.py
  --language openmp --count 40 --device cpu --host ${CMAKE_CXX_COMPILER}
  --compiler ${PROJECT_BINARY_DIR}/bin/pcc-c++ --out ${CMAKE_CURRENT_BINARY_DIR}/openmp)
