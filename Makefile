BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMMON_FLAGS := -std=c11 -D_GNU_SOURCE $(WARNINGS) -Ipreload

.PHONY: all clean
all: $(BUILD)/libprof.so $(BUILD)/prof

include preload/build.mk
-include collector/build.mk

clean:
	rm -rf $(BUILD)
