#include "wire/settings.h"

#include <string.h>

#define KIB UINT64_C(1024)
#define SECOND_US UINT64_C(1000000)

enum { MAX_HZ = 10000, MAX_PATH_BYTES = 4000, MAX_SOCKET_PATH_BYTES = 107, DECIMAL = 10 };

static const uint64_t min_file_bytes = 4 * KIB;
static const uint64_t max_heap_mean_bytes = KIB * KIB * KIB;
static const double max_quantity = 1e18;

struct unit {
    const char *suffix;
    uint64_t scale;
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Written out because strtod follows the target's locale. Units end with a NULL suffix. */
static bool parse_quantity(const char *text, const struct unit *units, uint64_t *result)
{
    double digits = 0;
    double divisor = 1;
    if (!is_digit(*text))
        return false;
    for (; is_digit(*text); text++)
        digits = digits * DECIMAL + (*text - '0');
    if (*text == '.' && is_digit(text[1])) {
        for (text++; is_digit(*text); text++) {
            digits = digits * DECIMAL + (*text - '0');
            divisor *= DECIMAL;
        }
    }
    for (; units->suffix; units++) {
        double value = digits * (double)units->scale / divisor;
        if (strcmp(text, units->suffix) == 0 && value <= max_quantity) {
            *result = (uint64_t)value;
            return true;
        }
    }
    return false;
}

bool settings_parse_size(const char *text, uint64_t *size_bytes)
{
    static const struct unit units[] = {
        {"", 1},
        {"k", KIB},
        {"K", KIB},
        {"M", KIB * KIB},
        {"m", KIB * KIB},
        {"G", KIB * KIB * KIB},
        {"g", KIB * KIB * KIB},
        {NULL, 0},
    };
    return parse_quantity(text, units, size_bytes);
}

bool settings_parse_time(const char *text, uint64_t *time_us)
{
    static const struct unit units[] = {
        {"ms", SECOND_US / 1000}, {"", SECOND_US},          {"s", SECOND_US}, {"m", 60 * SECOND_US},
        {"h", 3600 * SECOND_US},  {"d", 86400 * SECOND_US}, {NULL, 0},
    };
    return parse_quantity(text, units, time_us);
}

static bool parse_rate(const char *text, uint32_t *rate_hz)
{
    static const struct unit units[] = {{"", 1}, {NULL, 0}};
    uint64_t value;
    if (strchr(text, '.') || !parse_quantity(text, units, &value) || value > MAX_HZ)
        return false;
    *rate_hz = (uint32_t)value;
    return true;
}

static bool parse_path(const char *text, size_t max_bytes, const char **path)
{
    if (!*text || strlen(text) > max_bytes)
        return false;
    *path = text;
    return true;
}

static bool parse_switch(const char *text, bool *on)
{
    static const char *const off_then_on[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof off_then_on / sizeof *off_then_on; i++) {
        if (strcmp(text, off_then_on[i]) == 0) {
            *on = i % 2;
            return true;
        }
    }
    return false;
}

static bool parse_output(struct settings *settings, const char *text)
{
    return parse_path(text, MAX_PATH_BYTES, &settings->output);
}

static bool parse_collector(struct settings *settings, const char *text)
{
    return parse_path(text, MAX_SOCKET_PATH_BYTES, &settings->collector);
}

static bool parse_directory(struct settings *settings, const char *text)
{
    return parse_path(text, MAX_PATH_BYTES, &settings->directory);
}

static bool parse_max_size(struct settings *settings, const char *text)
{
    uint64_t size_bytes;
    if (!settings_parse_size(text, &size_bytes) || size_bytes < min_file_bytes)
        return false;
    settings->max_size_bytes = size_bytes;
    return true;
}

static bool parse_mode(struct settings *settings, const char *text)
{
    if (strcmp(text, "record") == 0)
        settings->mode = SETTINGS_MODE_RECORD;
    else if (strcmp(text, "standby") == 0)
        settings->mode = SETTINGS_MODE_STANDBY;
    else
        return false;
    return true;
}

static bool parse_cpu_hz(struct settings *settings, const char *text)
{
    return parse_rate(text, &settings->cpu_hz);
}

static bool parse_wall_hz(struct settings *settings, const char *text)
{
    return parse_rate(text, &settings->wall_hz);
}

static bool parse_heap(struct settings *settings, const char *text)
{
    uint64_t mean_bytes;
    if (strcmp(text, "auto") == 0) {
        settings->heap_mode = WIRE_HEAP_AUTO;
    } else if (strcmp(text, "exact") == 0) {
        settings->heap_mode = WIRE_HEAP_EXACT;
    } else if (strcmp(text, "off") == 0) {
        settings->heap_mode = WIRE_HEAP_OFF;
    } else if (settings_parse_size(text, &mean_bytes) && mean_bytes > 0 &&
               mean_bytes <= max_heap_mean_bytes) {
        settings->heap_mode = WIRE_HEAP_FIXED;
        settings->heap_mean_bytes = mean_bytes;
    } else {
        return false;
    }
    return true;
}

static bool parse_exit_scan(struct settings *settings, const char *text)
{
    if (strcmp(text, "auto") == 0)
        settings->exit_scan = SETTINGS_SCAN_AUTO;
    else if (strcmp(text, "always") == 0)
        settings->exit_scan = SETTINGS_SCAN_ALWAYS;
    else if (strcmp(text, "never") == 0)
        settings->exit_scan = SETTINGS_SCAN_NEVER;
    else
        return false;
    return true;
}

static bool parse_quiet(struct settings *settings, const char *text)
{
    return parse_switch(text, &settings->quiet);
}

static bool parse_debug(struct settings *settings, const char *text)
{
    return parse_switch(text, &settings->debug);
}

const struct setting settings_table[] = {
    {"PROF_OUTPUT", "output", "FILE", "{name}-{pid}.prof",
     "the recording; takes {name}, {pid} and {timestamp}", "a path", parse_output},
    {"PROF_MAX_SIZE", "max-size", "SIZE", "1G", "stop writing past this size",
     "a size of 4k or more, such as 500M", parse_max_size},
    {"PROF_COLLECTOR", "collector", "SOCKET", NULL, "stream to this collector's socket",
     "a socket's path of at most 107 bytes", parse_collector},
    {"PROF_DIR", "dir", "FOLDER", NULL, "where sockets are kept", "a path", parse_directory},
    {"PROF_MODE", "mode", "MODE", "record", "record, or standby until a collector attaches",
     "record or standby", parse_mode},
    {"PROF_CPU_HZ", "cpu-hz", "N", "99", "CPU samples a second; 0 turns them off",
     "a whole number from 0 to 10000", parse_cpu_hz},
    {"PROF_WALL_HZ", "wall-hz", "N", "49", "looks at waiting threads a second; 0 turns them off",
     "a whole number from 0 to 10000", parse_wall_hz},
    {"PROF_HEAP", "heap", "HOW", "auto", "auto, exact, off, or mean bytes between samples",
     "auto, exact, off, or a size from 1 to 1G", parse_heap},
    {"PROF_EXIT_SCAN", "exit-scan", "WHEN", "auto",
     "look for lost blocks: auto (if quick), always, never", "auto, always or never",
     parse_exit_scan},
    {"PROF_QUIET", "quiet", NULL, NULL, "print no message", "1 or 0", parse_quiet},
    {"PROF_DEBUG", "debug", NULL, NULL, "explain every decision", "1 or 0", parse_debug},
};

const size_t settings_table_length = sizeof settings_table / sizeof *settings_table;

void settings_set_defaults(struct settings *settings)
{
    *settings = (struct settings){0};
    for (size_t i = 0; i < settings_table_length; i++) {
        if (settings_table[i].fallback)
            settings_table[i].parse(settings, settings_table[i].fallback);
    }
}
