kernelpad_folder(USES core/base core/model core/source core/report core/jobs ui/kit ui/state MOC)
