# `make bench`. It needs a quiet machine, so CI does not run it.

# A regular expression for the titles of the rows to measure.
ROWS ?= .
ROUNDS ?= 3
# How long `prof serve` is watched with idle processes.
SERVE_SECONDS ?= 600
export ROWS ROUNDS SERVE_SECONDS

BENCH_FILES := $(addprefix $(BUILD)/bench/, \
	churn holds idle_helper.so leak_sanitizer.so mostly_idle scan_pause single_thread span_cost \
	unwind_cost)
BENCH_FLAGS = $(call target_flags_for,$<) -O2 -g -pthread

.PHONY: bench
bench:
	@$(INSTALL_DEPS) build bench
	@$(MAKE) --silent $(PARALLEL) all $(BENCH_FILES)
	@BUILD=$(BUILD) node tools/bench/main.mjs

$(BUILD)/bench/unwind_cost: BENCH_LIBRARIES := -lunwind

$(BUILD)/bench/%: tools/bench/%.c tests/programs/target.h
	@mkdir -p $(@D)
	$(CC) $(BENCH_FLAGS) $< $(BENCH_LIBRARIES) -o $@

$(BUILD)/bench/%: tools/bench/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(BENCH_FLAGS) $< -o $@

$(BUILD)/bench/%.so: tools/bench/%.c
	@mkdir -p $(@D)
	$(CC) $(BENCH_FLAGS) -shared -fPIC $< -o $@
