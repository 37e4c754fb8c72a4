find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_path(PCC_OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(PCC_LEVEL_ZERO_HEADERS level_zero/ze_api.h REQUIRED)
find_path(PCC_XXHASH_HEADERS xxhash.h REQUIRED)

# The unit tests link these objects, to reach what the library does not export.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pcc_runtime_objects OBJECT ${sources})
set_target_properties(pcc_runtime_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24) # a third of the time, which goes on the standard headers
set_source_files_properties(api/vector_math.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno)
# A launch looks up its thread's state many times. OpenMP's runtime needs this model already.
target_compile_options(pcc_runtime_objects PRIVATE -ftls-model=initial-exec -fno-plt)
target_include_directories(pcc_runtime_objects PUBLIC . include)
target_include_directories(pcc_runtime_objects SYSTEM PRIVATE
  ${PCC_OPENCL_HEADERS} ${PCC_LEVEL_ZERO_HEADERS} ${PCC_XXHASH_HEADERS})
target_compile_definitions(pcc_runtime_objects PRIVATE PCC_VERSION="${PROJECT_VERSION}" PCC_SONAME="libpcc.so.1")
target_link_libraries(pcc_runtime_objects PRIVATE
  OpenMP::OpenMP_CXX Threads::Threads nlohmann_json::nlohmann_json pcc_zstd ${CMAKE_DL_LIBS} m)

add_library(pcc SHARED)
target_link_libraries(pcc PRIVATE pcc_runtime_objects)
target_include_directories(pcc INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(pcc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# It has threads and exit handlers, so it stays when a library that loaded it is closed.
target_link_options(pcc PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
