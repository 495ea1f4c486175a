kernelpad_folder(USES core/report core/jobs ui/kit ui/state ui/views)
