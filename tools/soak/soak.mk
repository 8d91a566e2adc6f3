# `make soak`. It takes too long for CI.

SOAK_SECONDS ?= 600
# The target's PROF_MODE: standby or record.
SOAK_MODE ?= standby
SOAK_FILES := $(BUILD)/soak/target $(BUILD)/soak/plugin.so
SOAK_FLAGS = $(call target_flags_for,$<) $(CFLAGS) -pthread

.PHONY: soak
soak:
	@$(INSTALL_DEPS) build test
	@$(MAKE) --silent $(PARALLEL) all $(SOAK_FILES)
	@BUILD=$(BUILD) node --test-reporter=spec tools/soak/soak.mjs \
		$(SOAK_SECONDS) $(SOAK_MODE) $(SOAK_FILES)

$(BUILD)/soak/target: tools/soak/target.c tests/programs/target.h
	@mkdir -p $(@D)
	$(CC) $(SOAK_FLAGS) $< -o $@

$(BUILD)/soak/plugin.so: tools/soak/plugin.c tests/programs/target.h
	@mkdir -p $(@D)
	$(CC) $(SOAK_FLAGS) -shared -fPIC $< -o $@
