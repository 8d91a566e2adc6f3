SHIM_SOURCES := $(wildcard preload/*/*.c)
SHIM_OBJECTS := $(SHIM_SOURCES:%.c=$(BUILD)/shim/%.o)

# These come after CFLAGS because the shim is wrong without them. Hooks must end in tail calls and
# define the plain names; exceptions and samples must unwind through them; and first use of dynamic
# TLS, like lazy binding, runs the loader inside a signal handler.
SHIM_FLAGS := -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-plt \
	-fasynchronous-unwind-tables -foptimize-sibling-calls -fno-lto -U_FORTIFY_SOURCE
# Sorting by alignment keeps the small variables together, apart from the large buffers. Each page
# that a brief process touches costs it a fault.
SHIM_FLAGS += -fdata-sections -ffunction-sections
# A wide load of fields that were just stored one by one stalls, and the hooks do little else.
SHIM_FLAGS += -fno-tree-slp-vectorize
SHIM_FLAGS += -include preload/base/glibc_only.h
SHIM_LINK_FLAGS := -shared -Wl,-soname,libprof.so -Wl,-z,now,-z,defs,-z,nodelete \
	-Wl,--exclude-libs,ALL -Wl,--gc-sections,--sort-section=alignment -Wl,-Bsymbolic-functions

# Without optimisation there are no tail calls, and dlopen would take the shim for its caller.
$(BUILD)/shim/preload/hooks/plugins.o: SHIM_FLAGS += -O2

$(BUILD)/shim/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SHIM_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libprof.so: $(SHIM_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHIM_LINK_FLAGS) $(SHIM_OBJECTS) -l:liblz4.a -o $@

-include $(SHIM_OBJECTS:.o=.d)

# Each file is one test program, linked with all of the shim but its hooks.
SHIM_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/shim/*.c))

$(SHIM_TESTS): $(BUILD)/%: $(BUILD)/shim/%.o $(filter-out $(BUILD)/shim/preload/hooks/%,$(SHIM_OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -l:liblz4.a -lcmocka -lm -pthread -o $@

.PHONY: shim-unit-tests
shim-unit-tests: $(SHIM_TESTS)

-include $(SHIM_TESTS:$(BUILD)/%=$(BUILD)/shim/%.d)
