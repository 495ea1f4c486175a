kernelpad_folder(
  USES core/base core/analysis core/report core/ipc ui/kit ui/state
  MOC
  RESOURCES recordings/sample.csv)
