# The translator is not where users' time goes, and it builds twice as fast with little optimisation.
add_compile_options(-O1)

file(GLOB core_sources CONFIGURE_DEPENDS ir/*.cpp analysis/*.cpp transform/*.cpp schedule/*.cpp codegen/*.cpp)
add_library(pcc_compiler STATIC ${core_sources})
target_include_directories(pcc_compiler PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
set_target_properties(pcc_compiler PROPERTIES POSITION_INDEPENDENT_CODE ON)
