# A user's project in C alone.
cmake_minimum_required(VERSION 3.21)
project(outside C)

if(PCC_URL)
  include(FetchContent)
  FetchContent_Declare(pcc GIT_REPOSITORY ${PCC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(pcc)
else()
  find_package(pcc 0.2 REQUIRED)
endif()

add_executable(program main.c)
pcc_translate(program)
