kernelpad_folder(USES core/base core/hardware ui/kit ui/state ui/views ui/editor)
