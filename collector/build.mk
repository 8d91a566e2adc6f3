COLLECTOR_SOURCES := $(filter-out collector/web/%,$(wildcard collector/*/*.c)) \
	$(wildcard preload/wire/*.c)
COLLECTOR_OBJECTS := $(COLLECTOR_SOURCES:%.c=$(BUILD)/collector/%.o)
# These come before COMMON_FLAGS, because the shim has a base/ too.
COLLECTOR_FLAGS := -Icollector -pthread
COLLECTOR_LIBRARIES := -ldw -lelf -liberty -ljansson -llz4 -lncursesw -ltinfo -lpcre2-8 -lz -lm -pthread \
	-llzma -lsqlite3
COLLECTOR_EXTRA_OBJECTS :=

-include collector/web/build.mk

$(BUILD)/collector/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COLLECTOR_FLAGS) $(COMMON_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/prof: $(COLLECTOR_OBJECTS) $(COLLECTOR_EXTRA_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COLLECTOR_LIBRARIES) -o $@

# Each file is one test program, linked with support/ and all of the collector but its main().
COLLECTOR_TEST_SOURCES := $(wildcard tests/unit/collector/*.c)
COLLECTOR_TESTS := $(COLLECTOR_TEST_SOURCES:%.c=$(BUILD)/%)
COLLECTOR_TEST_SUPPORT := \
	$(patsubst %.c,$(BUILD)/collector/%.o,$(wildcard tests/unit/collector/support/*.c))

$(COLLECTOR_TESTS): $(BUILD)/%: $(BUILD)/collector/%.o $(COLLECTOR_TEST_SUPPORT) \
		$(filter-out %/cli/main.o,$(COLLECTOR_OBJECTS)) $(COLLECTOR_EXTRA_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COLLECTOR_LIBRARIES) -lcmocka -o $@

.PHONY: collector-unit-tests
collector-unit-tests: $(COLLECTOR_TESTS)

-include $(COLLECTOR_OBJECTS:.o=.d) $(COLLECTOR_TEST_SUPPORT:.o=.d) \
	$(COLLECTOR_TEST_SOURCES:%.c=$(BUILD)/collector/%.d)
