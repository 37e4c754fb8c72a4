# Everything that a user's program needs, without the tests.
add_custom_target(pcc_tools)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/pcc-info.cpp AND NOT TARGET pcc-info AND NOT TARGET pcc_info)
  add_executable(pcc-info pcc-info.cpp)
  target_link_libraries(pcc-info PRIVATE pcc)
endif()

foreach(part pcc pcc-info pcc_info pcc_translator)
  if(TARGET ${part})
    add_dependencies(pcc_tools ${part})
  endif()
endforeach()
