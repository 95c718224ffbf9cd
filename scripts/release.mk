PREFIX ?= $(HOME)/.local
# TORCH=no installs a program that does everything but train, and needs only Go.
TORCH ?= yes
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 train

.PHONY: install uninstall dist
install uninstall dist: export PREFIX := $(PREFIX)
install uninstall dist: export STAMP := $(STAMP)

install: ## Install the program and its own libraries under PREFIX (default ~/.local)
	DEVICE=$(DEVICE) TORCH=$(TORCH) scripts/install.sh install

uninstall: ## Remove what install put under PREFIX
	scripts/install.sh uninstall

dist: ## Write an archive to dist/ for each of PLATFORMS
	DEVICE=$(DEVICE) scripts/dist.sh $(PLATFORMS)
