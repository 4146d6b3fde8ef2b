# These drive the programs from outside, as users do.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(vgeo_add_pytest name label)
  add_test(NAME tools.${name} COMMAND Python3::Interpreter -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(tools.${name} PROPERTIES ENVIRONMENT "VGEO_BIN=${PROJECT_BINARY_DIR}/bin" LABELS tools-${label})
endfunction()

vgeo_add_pytest(cook "")
vgeo_add_pytest(incremental "")
vgeo_add_pytest(inspect "")
vgeo_add_pytest(processes release-only)
vgeo_add_pytest(builds release-only)
vgeo_add_pytest(farm release-only)
