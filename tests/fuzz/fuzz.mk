# `make fuzz` runs each fuzzer for FUZZ_SECONDS, and keeps what it learns in $(BUILD)/fuzz/corpus/.
# `make fuzz-seeded` runs each for a fixed number of inputs, from its seeds alone.
# FUZZERS=NAME picks some. A fuzzer is collector/NAME.c or shim/NAME.c, with seeds in seeds/NAME/.

FUZZ_SECONDS ?= 60
FUZZ_SOURCES := $(wildcard tests/fuzz/collector/*.c tests/fuzz/shim/*.c)
FUZZERS ?= $(basename $(notdir $(FUZZ_SOURCES)))
# Traced comparisons are slow, and feed the mutator addresses, which differ from run to run.
FUZZ_FLAGS = $(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth

.PHONY: fuzz fuzz-seeded fuzzers
fuzz: FUZZ_MODE = $(FUZZ_SECONDS)
fuzz-seeded: FUZZ_MODE = seeded
fuzz fuzz-seeded:
	@$(INSTALL_DEPS) build test
	@$(MAKE) --silent $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' fuzzers
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_MODE) $(FUZZERS)

fuzzers: $(FUZZERS:%=$(BUILD)/fuzzers/%)

FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/collector/%.o,$(wildcard tests/fuzz/support/*.c))
FUZZED_COLLECTOR := $(filter-out $(BUILD)/collector/collector/cli/% \
	$(BUILD)/collector/collector/doctor/%,$(COLLECTOR_OBJECTS)) $(COLLECTOR_EXTRA_OBJECTS)
FUZZED_SHIM := $(filter $(addprefix $(BUILD)/shim/preload/,wire/% base/% stream/connection.o \
	stream/backlog.o stream/socket.o),$(SHIM_OBJECTS))
.SECONDARY: $(FUZZ_SUPPORT) $(patsubst %.c,$(BUILD)/collector/%.o,$(FUZZ_SOURCES)) \
	$(patsubst %.c,$(BUILD)/shim/%.o,$(FUZZ_SOURCES))

# With elf_file_open replaced, no path that an input names is opened.
$(BUILD)/fuzzers/%: $(BUILD)/collector/tests/fuzz/collector/%.o $(FUZZ_SUPPORT) $(FUZZED_COLLECTOR)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -no-pie -Wl,--wrap=elf_file_open $(LDFLAGS) $^ \
		$(COLLECTOR_LIBRARIES) -o $@

$(BUILD)/fuzzers/%: $(BUILD)/shim/tests/fuzz/shim/%.o $(FUZZED_SHIM)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -no-pie $(LDFLAGS) $^ -o $@

-include $(wildcard $(BUILD)/*/tests/fuzz/*/*.d)
