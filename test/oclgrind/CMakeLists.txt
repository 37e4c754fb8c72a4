# For tools/sanitize, which runs programs under Oclgrind.
add_library(serial_layer MODULE serial_layer.cpp)
target_include_directories(serial_layer SYSTEM PRIVATE ${PCC_OPENCL_HEADERS})
