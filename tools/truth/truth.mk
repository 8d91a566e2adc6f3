# `make truth`. docs/accuracy.md has the method.

# Regular expressions, as ROWS is: which loads to run under, and which figures to check.
LOAD ?= .
FIGURES ?= .
# With "no", a check that misses fails at once.
REPEAT ?= yes
export LOAD FIGURES REPEAT

.PHONY: truth
truth:
	@$(INSTALL_DEPS) build truth
	@$(MAKE) --silent $(PARALLEL) all
	@BUILD=$(BUILD) node tools/truth/main.mjs
