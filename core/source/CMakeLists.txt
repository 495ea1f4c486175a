kernelpad_library(kp_source
  PRECOMPILED kp_core_headers
  SOURCES
    bounds.cpp
    declarations.cpp
    device_code.cpp
    diagnostic.cpp
    directive_fields.cpp
    directive_lines.cpp
    experiment.cpp
    experiment_parser.cpp
    input_files.cpp
    kernel_scanner.cpp
    kernel_habits.cpp
    launch_sites.cpp
    lesson_text.cpp
    lexer.cpp
    library_headers.cpp
    options.cpp
    pasted_characters.cpp
    preprocessor.cpp
    proposal.cpp
    reachability.cpp
    sliders.cpp
    source_file.cpp
    source_set.cpp
    sweep_search.cpp
    sweep_space.cpp
    text_file.cpp
    tolerance_words.cpp
    vocabulary.cpp
  PUBLIC kp_base)

set(tables ${PROJECT_SOURCE_DIR}/resources/source)
qt_add_resources(kp_source source_tables PREFIX /source BASE ${tables} 
  FILES ${tables}/hints.csv ${tables}/standard_names.csv ${tables}/vocabulary.csv)
