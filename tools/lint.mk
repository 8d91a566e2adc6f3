# `make lint` and `make format`. Each lint-* target also runs alone.

# $(call find_files,PATTERN): the project's files with such a name.
find_files = $(sort $(shell find preload collector tests tools -type f -name '$(1)'))

C_FILES = $(call find_files,*.c)
CXX_FILES = $(call find_files,*.cc) $(call find_files,*.cpp)
FORMATTED_FILES = $(C_FILES) $(CXX_FILES) $(call find_files,*.h)
WEB_FILES = eslint.config.mjs $(foreach type,js mjs css,$(call find_files,*.$(type)))
SHELL_FILES = .ci/run $(call find_files,*.sh) \
	$(shell grep -rlE '^.!(/usr/bin/env |/bin/)(ba)?sh$$' tools tests packaging)
# Profiling targets, which no rule of the product's build compiles.
TARGET_FILES = $(filter tests/programs/% tools/%,$(C_FILES) $(CXX_FILES))

LINT_COMPILERS := gcc clang
LINTS := lint-format lint-shell lint-javascript lint-structure \
	$(LINT_COMPILERS:%=lint-warnings-%) lint-tidy

.PHONY: lint format $(LINTS)
lint:
	@$(INSTALL_DEPS) build lint
	@$(MAKE) --silent --keep-going --output-sync $(PARALLEL) $(LINTS)
	@echo "lint: no findings"

format:
	@$(INSTALL_DEPS) lint
	@$(MAKE) --silent node_modules/.package-lock.json
	@clang-format -i $(FORMATTED_FILES)
	@npx prettier --log-level warn --write $(WEB_FILES)

lint-format: node_modules/.package-lock.json
	clang-format --dry-run --Werror $(FORMATTED_FILES)
	npx prettier --log-level warn --check $(WEB_FILES)

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-javascript: node_modules/.package-lock.json
	npx eslint --max-warnings 0 .
	npx tsc -p collector/web

lint-structure: $(BUILD)/libprof.so
	tools/structure/check-includes .
	tools/structure/check-exports $< preload/exports.txt
	tools/structure/check-imports preload/allowed-imports.txt $(SHIM_OBJECTS)

# $(call flags_for,FILE): how to compile it on its own.
flags_for = $(strip \
	$(if $(filter collector/% tests/unit/collector/% tests/fuzz/collector/% tests/fuzz/support/%, \
		$(1)),-Icollector) \
	$(if $(filter tests/programs/% tools/%,$(1)),$(call target_flags_for,$(1)),$(COMMON_FLAGS)))
target_flags_for = -D_GNU_SOURCE -Wall -Wextra -Itests/programs -Ipreload/include \
	$(if $(filter %.c,$(1)),,-std=c++17 -fsized-deallocation)

# A whole optimised build, because gcc finds some faults only while optimising.
$(LINT_COMPILERS:%=lint-warnings-%): lint-warnings-%:
	$(MAKE) BUILD=$(BUILD)/lint-$* CC=$* CFLAGS='-O2 -Werror' \
		all shim-unit-tests collector-unit-tests $(TARGET_FILES:%=$(BUILD)/lint-$*/targets/%.o)

$(BUILD)/targets/%.o: %
	@mkdir -p $(@D)
	$(CC) $(call flags_for,$<) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(wildcard $(TARGET_FILES:%=$(BUILD)/targets/%.d))

lint-tidy:
	$(MAKE) $(addprefix tidy/,$(C_FILES) $(CXX_FILES))

# Without carets, clang does not print its count of the warnings that it hid in system headers.
tidy/%: %
	clang-tidy --quiet $< -- $(call flags_for,$<) -fno-caret-diagnostics
