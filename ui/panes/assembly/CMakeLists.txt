kernelpad_folder(USES core/base core/assembly core/report ui/kit ui/state ui/views MOC)
