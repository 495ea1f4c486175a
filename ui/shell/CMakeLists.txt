kernelpad_folder(USES core/base core/report core/jobs ui/kit ui/state ui/views ui/editor MOC)
