# make            Build prof and libprof.so. Installs nothing.
# make demo       Install what building needs, build, and profile a small program.
# make test       Install what the tests need, and run them all.
# make outside-tests  Run Python's own tests with and without the shim, and compare.
# make fuzz       Fuzz the parsers.
# make soak       Stress one profiled process for SOAK_SECONDS, and look for hangs and growth.
# make bench      Measure what profiling costs, beside other profilers. Takes ROWS and ROUNDS.
# make truth      Check real software's profiles against perf and others. Takes ROWS, LOAD, FIGURES.
# make calibrate  Count how often `prof compare` is wrong on real runs. Takes TRIALS.
# make lint       Install the linters, and run them all.
# make format     Lay out every source file.
# make install    Install under $(DESTDIR)$(PREFIX). `make uninstall` undoes it.
# make deb        Build a Debian package in $(BUILD).
# make dist       Build an archive that works wherever it is unpacked.
# make install-tests  Install in each way, out of sight of the system, and use the result.
# make clean      Remove $(BUILD).

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMMON_FLAGS := -std=c11 -D_GNU_SOURCE $(WARNINGS) -Ipreload

MAKEFLAGS += --no-print-directory
# For a sub-make: every core, unless the user chose.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
INSTALL_DEPS = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' tools/install-deps

.PHONY: all demo install uninstall deb dist clean
.DELETE_ON_ERROR:
all: $(BUILD)/libprof.so $(BUILD)/prof

# Checked before any rule runs, so that the cause is not lost among compiler errors.
ifneq ($(filter all install,$(or $(MAKECMDGOALS),all)),)
MISSING := $(shell $(INSTALL_DEPS) --list build)
ifneq ($(MISSING),)
$(error Packages are missing. On Debian or Ubuntu, run: sudo apt-get install $(MISSING))
endif
endif

include preload/build.mk
include collector/build.mk
include tools/test.mk
include tools/lint.mk
include tools/soak/soak.mk
include tools/bench/bench.mk
include tools/truth/truth.mk
include tools/calibrate/calibrate.mk
-include tests/fuzz/fuzz.mk

demo:
	@$(INSTALL_DEPS) build
	@echo "Building prof in $(BUILD)/"
	@$(MAKE) --silent $(PARALLEL) all $(BUILD)/demo/shop
	$(BUILD)/prof record -o $(BUILD)/demo/shop.prof -- $(BUILD)/demo/shop

$(BUILD)/demo/shop: tools/demo/shop.c
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) -O2 -g $< -o $@

install: all
	packaging/install add "$(BUILD)" "$(PREFIX)" "$(DESTDIR)"

uninstall: all
	packaging/install remove "$(BUILD)" "$(PREFIX)" "$(DESTDIR)"

deb dist:
	@$(INSTALL_DEPS) build $@
	@$(MAKE) --silent $(PARALLEL) all
	@CC='$(CC)' packaging/make-$@ "$(BUILD)"

clean:
	rm -rf $(BUILD)

# The JavaScript tools of `make test`, `make lint` and `make format`.
NODE_TOOLS := node_modules/.package-lock.json
$(NODE_TOOLS): package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
	@touch $@
