# A user's project, with a kernel in each kind of target.
cmake_minimum_required(VERSION 3.18)
project(outside CXX)

if(PCC_URL)
  include(FetchContent)
  FetchContent_Declare(pcc GIT_REPOSITORY ${PCC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(pcc)
else()
  find_package(pcc 0.2 REQUIRED)
endif()

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE include)
target_compile_definitions(settings INTERFACE "OFFSET=(1 + 2)")
target_compile_features(settings INTERFACE cxx_std_20)

add_library(fill STATIC source/fill.cpp)
target_link_libraries(fill settings)
add_library(sum SHARED source/sum.cpp)
target_link_libraries(sum PRIVATE settings)
pcc_translate(fill sum)
pcc_translate(sum STRICT_FP)

# It has no kernels, and gets libpcc through the static library.
add_executable(program source/main.cpp)
target_link_libraries(program fill sum)
