cmake_minimum_required(VERSION 3.21)
project(simulation CXX)
add_executable(simulation main.cpp gas.cpp)
