//go:build torch

#include <ATen/detail/CUDAHooksInterface.h>
#include <dlfcn.h>
#include <torch/version.h>

extern "C" const char *libtorch_version() { return TORCH_VERSION; }

extern "C" const char *libtorch_file() {
	Dl_info library;
	return dladdr((void *)&at::detail::getCUDAHooks, &library) ? library.dli_fname : "";
}

// A CPU build throws.
extern "C" const char *libtorch_cuda() try {
	static const std::string config = at::detail::getCUDAHooks().showConfig();
	return config.c_str();
} catch (const std::exception &) {
	return "";
}
