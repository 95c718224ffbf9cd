# DEVICE=cuda builds against the CUDA libtorch: make build DEVICE=cuda
DEVICE ?= cpu

# Put this before a go command that has -tags torch.
TORCH_ENV := DEVICE=$(DEVICE) scripts/with-torch.sh

.PHONY: libtorch
libtorch: ## Install libtorch in the user's cache, unless LIBTORCH names one
	@DEVICE=$(DEVICE) scripts/libtorch.sh >/dev/null
