find_program(PCC_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.in lit.site.cfg @ONLY)

pcc_find_tests(files *.cpp *.ir *.test)
foreach(file ${files})
  add_test(NAME lit/${file} COMMAND ${PCC_LIT} --verbose --workers=1 ${CMAKE_CURRENT_BINARY_DIR}/${file})
  set_tests_properties(lit/${file} PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "UNSUPPORTED: pcc ::")
endforeach()
