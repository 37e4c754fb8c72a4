# Everything that a user's program needs, without the tests.
add_custom_target(pcc_tools)

add_executable(pcc-info pcc-info.cpp)
target_link_libraries(pcc-info PRIVATE pcc)

if(PCC_BUILD_TRANSLATOR)
  add_library(pcc_arguments OBJECT driver/arguments.cpp driver/long_options.cpp)
  target_compile_options(pcc_arguments PRIVATE -O1)
  target_include_directories(pcc_arguments SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

  find_package(nlohmann_json 3 REQUIRED)
  add_library(pcc_companion OBJECT driver/companion.cpp driver/system.cpp)
  target_compile_options(pcc_companion PRIVATE -O1)
  target_include_directories(pcc_companion SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(pcc_companion PRIVATE nlohmann_json::nlohmann_json PUBLIC pcc_zstd)

  add_library(pcc_driver OBJECT driver/main.cpp driver/build.cpp driver/ccache.cpp driver/command_line.cpp
    driver/host_view.cpp driver/make_companion.cpp driver/precompiled.cpp driver/shared_options.cpp
    driver/side_files.cpp)
  target_compile_options(pcc_driver PRIVATE -O1)
  target_link_libraries(pcc_driver PUBLIC pcc_clang_options)
  foreach(driver pcc-c++ pcc-cc)
    add_executable(${driver} ${driver}.cpp)
    target_link_libraries(${driver} PRIVATE pcc_driver pcc_arguments pcc_companion)
  endforeach()
  set_property(TARGET pcc PROPERTY PCC_DRIVER ${PROJECT_BINARY_DIR}/bin/pcc-c++)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  file(CREATE_LINK pcc ${PROJECT_BINARY_DIR}/bin/pcc-translate SYMBOLIC)
endif()

if(TARGET pcc_translator)
  add_library(pcc_host_settings OBJECT driver/host_macros.cpp driver/semantic_options.cpp driver/suggestions.cpp)
  target_compile_options(pcc_host_settings PRIVATE -O1)
  target_link_libraries(pcc_host_settings PRIVATE pcc_clang pcc_compiler)
  target_link_libraries(pcc_translator PRIVATE pcc_host_settings pcc_arguments)

  add_library(pcc_link_inputs OBJECT link/link_inputs.cpp)
  add_library(pcc_other_files OBJECT link/other_files.cpp link/symbols.cpp)
  add_executable(pcc-link pcc-link.cpp link/finish.cpp)
  foreach(part pcc_link_inputs pcc_other_files pcc-link)
    target_compile_options(${part} PRIVATE -O0)
    target_include_directories(${part} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
    set_target_properties(${part} PROPERTIES UNITY_BUILD ON)
  endforeach()
  target_link_libraries(pcc_other_files PRIVATE pcc_compiler)
  target_link_libraries(pcc_translator PRIVATE pcc_other_files pcc_link_inputs pcc_companion)
  target_link_libraries(pcc-link PRIVATE pcc_link_inputs pcc_companion LLVM)
  set_target_properties(pcc-link PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/pcc>)

  # libpcc runs it, and finds it by its place.
  add_executable(pcc-spirv pcc-spirv.cpp)
  set_target_properties(pcc-spirv PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/pcc>)
  target_link_libraries(pcc-spirv PRIVATE pcc_spirv)

  add_library(pcc-plugin MODULE $<TARGET_OBJECTS:pcc_compiler> plugin.cpp) # in the translator's order
  target_compile_options(pcc-plugin PRIVATE -O0)
  target_link_libraries(pcc-plugin PRIVATE pcc_frontend)

  # For those who work on pcc, so it is not installed.
  add_executable(pcc-opt pcc-opt.cpp)
  target_compile_options(pcc-opt PRIVATE -O0)
  target_link_libraries(pcc-opt PRIVATE pcc_compiler pcc_llvm_support)
endif()

foreach(part pcc pcc-info pcc-plugin pcc_translator pcc-spirv pcc-link pcc-c++ pcc-cc)
  if(TARGET ${part})
    add_dependencies(pcc_tools ${part})
  endif()
endforeach()
