kernelpad_folder(USES core/base core/source core/analysis core/report core/jobs ui/kit ui/state ui/views)
