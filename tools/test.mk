# `make test`. Tests are found by file name.

# The end-to-end files that test the collector, and so run a second time under the sanitizers.
COLLECTOR_SUBJECTS := diff compare leaks_command record report summary symbols bad_input attach ps top

# The statistical files, by how their names start. Each runs with no other test beside it.
LONE_SUBJECTS := cpu wall api heap_sampled leaks_running harmless_answers node python

# With STRICT set, as it is in CI, a skip fails unless test-runner/expected_skips.mjs lists it.
RUN_SUITES = BUILD=$(BUILD) node tools/test-runner/main.mjs $(if $(STRICT),--strict)

SANITIZED := $(BUILD)/sanitized
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all

# $(call unit_tests,BUILD FOLDER,PART): the programs that tests/unit/PART/ builds into.
unit_tests = $(patsubst %.c,$(1)/%,$(wildcard tests/unit/$(2)/*.c))

SUITES = $(wildcard tests/e2e/*.test.mjs tests/web/*.test.mjs) \
	$(call unit_tests,$(BUILD),shim) $(call unit_tests,$(BUILD),collector)
SANITIZED_SUITES = $(wildcard $(COLLECTOR_SUBJECTS:%=tests/e2e/%*.test.mjs)) \
	$(call unit_tests,$(SANITIZED),collector)

.PHONY: test sanitized-collector
test:
	@$(INSTALL_DEPS) build test
	@tools/install-pythons
	@echo "Building prof and its tests in $(BUILD)/"
	@$(MAKE) --silent $(PARALLEL) all shim-unit-tests collector-unit-tests sanitized-collector \
		node_modules/.package-lock.json
	@$(RUN_SUITES) $(SUITES) \
		$(addprefix --alone ,$(wildcard $(LONE_SUBJECTS:%=tests/e2e/%*.test.mjs))) \
		--collector $(SANITIZED)/prof $(SANITIZED_SUITES:%=--sanitized %)

# prof finds the shim beside itself. That copy is the plain one: a sanitized library cannot be
# preloaded into an ordinary program.
sanitized-collector: $(BUILD)/libprof.so
	@$(MAKE) BUILD=$(SANITIZED) CFLAGS='$(SANITIZER_FLAGS)' $(SANITIZED)/prof collector-unit-tests
	@cp $< $(SANITIZED)/libprof.so

# Another project's tests, with and without the shim. They take too long for CI.
.PHONY: outside-tests
outside-tests:
	@$(INSTALL_DEPS) build test outside
	@$(MAKE) --silent $(PARALLEL) all
	@BUILD=$(BUILD) node --test-reporter=spec tests/e2e/software_outside.mjs

.PHONY: install-tests
install-tests: deb dist
	@$(INSTALL_DEPS) install-tests
	@$(RUN_SUITES) tests/e2e/installed.mjs
