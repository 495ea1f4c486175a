kernelpad_folder(
  USES core/base core/model
  RESOURCES source/hints.csv source/standard_names.csv source/vocabulary.csv)
