/* The shim's settings, and the one table that names them.
 * The shim fills them from the environment; `prof record` checks its flags against the same table
 * and passes them on as variables. Nothing here allocates or calls libc's stdio. */
#ifndef PROF_WIRE_SETTINGS_H
#define PROF_WIRE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wire/quantity.h"
#include "wire/wire.h"

enum settings_mode {
    SETTINGS_MODE_RECORD,
    SETTINGS_MODE_STANDBY,
    SETTINGS_MODE_MANUAL,
    SETTINGS_MODE_SPANS
};

enum { SETTINGS_ALL_SESSIONS = 1000000 };

enum settings_exit_scan { SETTINGS_SCAN_AUTO, SETTINGS_SCAN_ALWAYS, SETTINGS_SCAN_NEVER };

/* Strings are borrowed from the text that was parsed, and are NULL when unset. */
struct settings {
    const char *output;
    const char *collector;
    const char *directory;
    const char *tags; /* "key=value,key=value". */
    uint64_t delay_us;
    uint64_t duration_us; /* 0 for no limit. */
    uint32_t sessions;    /* How many in SETTINGS_ALL_SESSIONS are profiled. */
    int toggle_signal;
    uint64_t max_size_bytes;
    uint64_t heap_mean_bytes; /* For WIRE_HEAP_FIXED. */
    enum settings_mode mode;
    enum settings_exit_scan exit_scan;
    enum wire_heap_mode heap_mode;
    uint32_t cpu_hz;
    uint32_t wall_hz;
    bool wants_perf_map;
    bool show_secrets;
    bool quiet;
    bool debug;
};

struct setting {
    const char *variable;
    const char *flag;       /* Without its dashes. */
    const char *value_name; /* For help; NULL for a switch, whose value is "1". */
    const char *fallback;   /* The default as a user would write it, or NULL. */
    const char *meaning;
    const char *expected; /* Completes "expected ...". */
    /* False, with settings untouched, when the text is not a valid value. */
    bool (*parse)(struct settings *settings, const char *text);
};

extern const struct setting settings_table[];
extern const size_t settings_table_length;

void settings_set_defaults(struct settings *settings);

#endif
