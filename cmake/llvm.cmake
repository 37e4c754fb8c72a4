# Finds LLVM and Clang, and offers them as these targets:
#   pcc_clang          the headers, and the shared libclang-cpp and libLLVM
#   pcc_llvm_support   LLVM's support library alone, linked statically, for programs that must start quickly
#   pcc_clang_options  the same, and the table of the options of Clang's driver

# Debian's comes last, after that of an active conda environment.
find_package(LLVM 22.1 REQUIRED CONFIG PATHS /usr/lib/llvm-22)
find_library(PCC_CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)

add_library(pcc_clang INTERFACE)
target_include_directories(pcc_clang SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(pcc_clang INTERFACE ${PCC_CLANG_LIBRARY} LLVM)

# The archives are named as files: their targets would also ask for compression libraries that pcc never calls.
add_library(pcc_llvm_support INTERFACE)
target_include_directories(pcc_llvm_support SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(pcc_llvm_support INTERFACE $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)

find_library(PCC_CLANG_OPTIONS_LIBRARY libclangOptions.a PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(pcc_clang_options INTERFACE)
target_link_libraries(pcc_clang_options INTERFACE ${PCC_CLANG_OPTIONS_LIBRARY} $<TARGET_FILE:LLVMOption> pcc_llvm_support)
