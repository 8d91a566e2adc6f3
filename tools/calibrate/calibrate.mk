# `make calibrate`. It takes minutes, so CI does not run it.

TRIALS ?= 40

.PHONY: calibrate
calibrate:
	@$(INSTALL_DEPS) build test
	@$(MAKE) --silent $(PARALLEL) all
	@BUILD=$(BUILD) node tools/calibrate/main.mjs $(TRIALS)
