//go:build torch

#include <dlfcn.h>
#include <link.h>
#include <torch/version.h>

// libtorch tells its GPUs' code only if there is a working driver, so this asks its header.
#if __has_include(<ATen/cuda/CUDAConfig.h>)
#include <ATen/cuda/CUDAConfig.h>
#else
#define NVCC_FLAGS_EXTRA ""
#endif

extern "C" const char *libtorch_version() { return TORCH_VERSION; }

extern "C" const char *libtorch_nvcc_flags() { return NVCC_FLAGS_EXTRA; }

extern "C" const char *libtorch_file() {
	void *library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
	link_map *loaded;
	return library && dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}
