kernelpad_folder(USES core/base core/jobs ui/kit ui/state ui/views)
