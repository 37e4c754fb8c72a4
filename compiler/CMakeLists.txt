# The translator is not where users' time goes, and it builds twice as fast with little optimisation.
add_compile_options(-O1)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(fmt REQUIRED)
# Not through pkg-config: conda-forge's isl.pc names a folder that does not exist.
find_path(PCC_ISL_HEADERS isl/ctx.h REQUIRED)
find_library(PCC_ISL_LIBRARY isl REQUIRED)

# Most of the time goes on headers, so the files of a folder are compiled as one. Their private names must differ.
function(pcc_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    string(REGEX MATCH "([a-z_]+)/[^/]*$" end ${source})
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${CMAKE_MATCH_1})
  endforeach()
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/compiler/(frontend/.*|emit/spirv.cpp)$")
add_library(pcc_compiler STATIC ${core_sources})
target_include_directories(pcc_compiler PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(pcc_compiler SYSTEM PRIVATE ${PCC_ISL_HEADERS})
target_link_libraries(pcc_compiler PUBLIC fmt::fmt PRIVATE ${PCC_ISL_LIBRARY} pcc_zstd)
pcc_compile_by_folder(pcc_compiler ${core_sources})

add_library(pcc_spirv STATIC emit/spirv.cpp)
target_link_libraries(pcc_spirv PUBLIC pcc_compiler pcc_clang)
target_compile_options(pcc_spirv PRIVATE -O0)

# Objects, since nothing refers to the attribute's registration.
file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(pcc_frontend OBJECT ${frontend_sources})
target_link_libraries(pcc_frontend PUBLIC pcc_spirv pcc_compiler pcc_clang)
target_compile_options(pcc_frontend PRIVATE -O0)
pcc_compile_by_folder(pcc_frontend ${frontend_sources})
set_property(SOURCE emit/spirv.cpp ${PROJECT_SOURCE_DIR}/tools/pcc.cpp PROPERTY COMPILE_DEFINITIONS
  PCC_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# The linker keeps the first copy of each template, so the optimised objects come first.
add_executable(pcc_translator $<TARGET_OBJECTS:pcc_compiler> ${PROJECT_SOURCE_DIR}/tools/pcc.cpp)
set_target_properties(pcc_translator PROPERTIES OUTPUT_NAME pcc)
target_compile_options(pcc_translator PRIVATE -O0)
target_link_libraries(pcc_translator PRIVATE pcc_frontend)
target_compile_definitions(pcc_translator PRIVATE PCC_VERSION="${PROJECT_VERSION}")
