kernelpad_folder(USES core/base ui/kit ui/state ui/views ui/editor)
