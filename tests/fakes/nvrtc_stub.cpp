// Like the toolkit's stub of NVRTC: it has the real names, and answers 50 to everything.

#define STUBBED(name) \
  extern "C" int name() { return 50; }

STUBBED(nvrtcVersion)
STUBBED(nvrtcGetNumSupportedArchs)
STUBBED(nvrtcGetSupportedArchs)
STUBBED(nvrtcCreateProgram)
STUBBED(nvrtcDestroyProgram)
STUBBED(nvrtcAddNameExpression)
STUBBED(nvrtcCompileProgram)
STUBBED(nvrtcGetLoweredName)
STUBBED(nvrtcGetProgramLogSize)
STUBBED(nvrtcGetProgramLog)
STUBBED(nvrtcGetPTXSize)
STUBBED(nvrtcGetPTX)
STUBBED(nvrtcGetCUBINSize)
STUBBED(nvrtcGetCUBIN)
