kernelpad_folder(
  USES core/base core/model core/source core/hardware core/analysis core/storage core/report core/ipc
  MOC
  RESOURCES device/ceilings.cu python/describe_python.py python/run_reference.py
  COLD)
