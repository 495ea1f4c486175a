kernelpad_folder(
  USES core/base core/model core/source core/assembly core/data core/hardware core/analysis core/storage
  RESOURCES report/page.html
  COLD)
