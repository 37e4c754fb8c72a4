# A Level Zero driver for the real loader to load. docs/back_ends.md says how to run tests on it.

# The loader wants every table that its headers declare. Those that the driver leaves empty are listed here.
file(GLOB headers ${PCC_LEVEL_ZERO_HEADERS}/level_zero/*_ddi.h)
set(tables "")
foreach(header ${headers})
  file(STRINGS ${header} declarations REGEX "^ze[a-z]?Get[A-Za-z]+ProcAddrTable\\(")
  list(TRANSFORM declarations REPLACE "\\(.*" "")
  list(TRANSFORM declarations REPLACE ".+" "[[gnu::weak]] int \\0(int, void*) { return 0@semicolon@ }\n")
  string(APPEND tables ${declarations})
endforeach()
set(semicolon ";")
file(CONFIGURE OUTPUT empty_tables.cpp CONTENT "extern \"C\" {\n${tables}}\n" @ONLY)

add_library(ze_pcc_test MODULE driver.cpp ${CMAKE_CURRENT_BINARY_DIR}/empty_tables.cpp
            ${PROJECT_SOURCE_DIR}/runtime/backends/shared_library.cpp)
target_compile_options(ze_pcc_test PRIVATE -O0)
target_include_directories(ze_pcc_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(ze_pcc_test SYSTEM PRIVATE ${PCC_LEVEL_ZERO_HEADERS} ${PCC_OPENCL_HEADERS})
target_link_libraries(ze_pcc_test PRIVATE ${CMAKE_DL_LIBS})

# Of the driver's three GPUs, a rank takes the one that its launcher's variable names.
function(pcc_test_local_rank variable rank device)
  add_test(NAME unit/level_zero/${variable} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run env CUDA_VISIBLE_DEVICES=
           ${variable}=${rank} ${PROJECT_BINARY_DIR}/bin/pcc-info)
  set_tests_properties(unit/level_zero/${variable} PROPERTIES PASS_REGULAR_EXPRESSION "auto +${device}"
                       SKIP_RETURN_CODE 77 ENVIRONMENT PCC_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()
pcc_test_local_rank(OMPI_COMM_WORLD_LOCAL_RANK 2 level_zero:2)
pcc_test_local_rank(MPI_LOCALRANKID 1 level_zero:1)
pcc_test_local_rank(SLURM_LOCALID 4 level_zero:1)

# Translated programs run there too, and on OpenCL from their SPIR-V. All of them would take too long.
function(pcc_test_spirv runtime device)
  foreach(program ${ARGN})
    set(name spirv/${program}:${device}:${runtime})
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --on ${PROJECT_BINARY_DIR}/${runtime}
             ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/test/programs/run.py --run-only
             --out ${PROJECT_BINARY_DIR}/test/programs --device ${device} ${PROJECT_SOURCE_DIR}/test/programs/${program})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED programs/${program} SKIP_RETURN_CODE 77
                                            ENVIRONMENT PCC_BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

if(PCC_BUILD_TRANSLATOR)
  pcc_test_spirv(pocl level_zero data/order.cpp data/specialised.cpp loops/reductions.cpp)
  pcc_test_spirv(pocl opencl data/specialised.cpp)
  # Intel's runtime compiles much faster.
  pcc_test_spirv(intel level_zero analysis/reductions.cpp context/atomics.cpp context/groups.cpp language/objects.cpp
                 loops/period_search.cpp)
  pcc_test_spirv(intel level_zero:1 data/memory_limit.cpp loops/control_flow.cpp)
  pcc_test_spirv(intel level_zero:2 data/buffers.cpp data/traffic.cpp)
  pcc_test_spirv(intel opencl language/library.cpp loops/containers.cpp)

  add_test(NAME spirv/formats COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --on ${PROJECT_BINARY_DIR}/intel
           ${CMAKE_CURRENT_SOURCE_DIR}/formats ${PROJECT_BINARY_DIR})
  set_tests_properties(spirv/formats PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT PCC_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()
