kernelpad_library(kp_source
  PRECOMPILED kp_core_headers
  SOURCES
    diagnostic.cpp
    directive_lines.cpp
    experiment.cpp
    experiment_parser.cpp
    kernel_scanner.cpp
    lexer.cpp
    options.cpp
    source_file.cpp
    text_file.cpp
  PUBLIC kp_base)
