kernelpad_folder(USES core/base core/model core/analysis core/report ui/kit ui/state ui/views)
