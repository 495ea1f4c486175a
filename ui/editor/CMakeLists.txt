kernelpad_folder(USES core/base core/model core/source core/report core/language ui/kit ui/state ui/views MOC)
