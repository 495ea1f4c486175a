kernelpad_folder(USES core/base core/source core/report core/jobs ui/kit ui/state ui/views)
