kernelpad_folder(USES core/base core/analysis core/report ui/kit ui/state ui/views)
