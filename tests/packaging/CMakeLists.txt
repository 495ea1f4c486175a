function(kernelpad_packaging_test name script)
  add_test(NAME ${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 ENVIRONMENT KPAD=$<TARGET_FILE:kpad>)
endfunction()

kernelpad_packaging_test(LayersTest layers_test.py)
kernelpad_packaging_test(RemedyTest remedy_test.py)
kernelpad_packaging_test(UsageTest usage_test.py)
