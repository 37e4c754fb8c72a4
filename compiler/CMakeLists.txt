# The translator is not where users' time goes, and it builds twice as fast with little optimisation.
add_compile_options(-O1)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)

file(GLOB core_sources CONFIGURE_DEPENDS ir/*.cpp analysis/*.cpp transform/*.cpp schedule/*.cpp codegen/*.cpp launcher/*.cpp)
add_library(pcc_compiler STATIC ${core_sources})
target_include_directories(pcc_compiler PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(pcc_compiler PUBLIC fmt::fmt PRIVATE PkgConfig::isl)

# Objects, since nothing refers to the attribute's registration.
file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(pcc_frontend OBJECT ${frontend_sources})
target_link_libraries(pcc_frontend PUBLIC pcc_compiler pcc_clang)
target_compile_options(pcc_frontend PRIVATE -O0)
target_precompile_headers(pcc_frontend PRIVATE frontend/clang.hpp)
set_property(SOURCE frontend/spirv.cpp ${PROJECT_SOURCE_DIR}/tools/pcc.cpp PROPERTY COMPILE_DEFINITIONS
  PCC_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

add_executable(pcc_translator ${PROJECT_SOURCE_DIR}/tools/pcc.cpp)
set_target_properties(pcc_translator PROPERTIES OUTPUT_NAME pcc)
target_compile_options(pcc_translator PRIVATE -O0)
target_link_libraries(pcc_translator PRIVATE pcc_frontend)
target_compile_definitions(pcc_translator PRIVATE PCC_VERSION="${PROJECT_VERSION}")
