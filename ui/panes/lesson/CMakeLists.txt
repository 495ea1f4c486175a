kernelpad_folder(USES ui/kit ui/state ui/views)
