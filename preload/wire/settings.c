#include "wire/settings.h"

#include <signal.h>
#include <string.h>

#define KIB UINT64_C(1024)

enum {
    MAX_HZ = 10000,
    MAX_PATH_BYTES = 4000,
    MAX_SOCKET_PATH_BYTES = 107,
    MAX_TAGS = 16,
    FIRST_FREE_SIGNAL = 34 /* glibc's SIGRTMIN. */
};

static const uint64_t min_file_bytes = 4 * KIB;
static const uint64_t max_heap_mean_bytes = KIB * KIB * KIB;

static bool parse_whole_number(const char *text, uint32_t most, uint32_t *number)
{
    static const struct quantity_unit units[] = {{"", 1}, {NULL, 0}};
    uint64_t value;
    if (strchr(text, '.') || !quantity_parse(text, units, &value) || value > most)
        return false;
    *number = (uint32_t)value;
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
    if (!quantity_parse_size(text, &size_bytes) || size_bytes < min_file_bytes)
        return false;
    settings->max_size_bytes = size_bytes;
    return true;
}

static bool parse_mode(struct settings *settings, const char *text)
{
    static const char *const names[] = {[SETTINGS_MODE_RECORD] = "record",
                                        [SETTINGS_MODE_STANDBY] = "standby",
                                        [SETTINGS_MODE_MANUAL] = "manual",
                                        [SETTINGS_MODE_SPANS] = "spans"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(text, names[i]) == 0) {
            settings->mode = (enum settings_mode)i;
            return true;
        }
    }
    return false;
}

static bool parse_delay(struct settings *settings, const char *text)
{
    return quantity_parse_time(text, &settings->delay_us);
}

static bool parse_duration(struct settings *settings, const char *text)
{
    uint64_t duration_us;
    if (!quantity_parse_time(text, &duration_us) || !duration_us)
        return false;
    settings->duration_us = duration_us;
    return true;
}

static bool parse_session_rate(struct settings *settings, const char *text)
{
    static const struct quantity_unit units[] = {
        {"", SETTINGS_ALL_SESSIONS}, {"%", SETTINGS_ALL_SESSIONS / 100}, {NULL, 0}};
    uint64_t sessions;
    if (!quantity_parse(text, units, &sessions) || sessions > SETTINGS_ALL_SESSIONS)
        return false;
    settings->sessions = (uint32_t)sessions;
    return true;
}

static bool parse_tags(struct settings *settings, const char *text)
{
    const char *tag = text;
    for (int count = 0; count < MAX_TAGS; count++) {
        const char *equals = strchr(tag, '=');
        const char *comma = strchr(tag, ',');
        if (!equals || equals == tag || (comma && comma < equals))
            return false;
        if (!comma)
            return parse_path(text, MAX_PATH_BYTES, &settings->tags);
        tag = comma + 1;
    }
    return false;
}

/* Only signals that no fault raises, and that the sampler does not use. */
static bool parse_toggle_signal(struct settings *settings, const char *text)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"SIGUSR1", SIGUSR1}, {"SIGUSR2", SIGUSR2}, {"SIGHUP", SIGHUP},
                   {"SIGQUIT", SIGQUIT}, {"SIGPROF", SIGPROF}, {"SIGWINCH", SIGWINCH},
                   {"SIGPWR", SIGPWR}};
    uint32_t number = 0;
    if (parse_whole_number(text, _NSIG - 1, &number) && number >= FIRST_FREE_SIGNAL) {
        settings->toggle_signal = (int)number;
        return true;
    }
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        if (strcmp(text, signals[i].name) == 0 ||
            strcmp(text, signals[i].name + strlen("SIG")) == 0 ||
            (int)number == signals[i].number) {
            settings->toggle_signal = signals[i].number;
            return true;
        }
    }
    return false;
}

static bool parse_cpu_hz(struct settings *settings, const char *text)
{
    return parse_whole_number(text, MAX_HZ, &settings->cpu_hz);
}

static bool parse_wall_hz(struct settings *settings, const char *text)
{
    return parse_whole_number(text, MAX_HZ, &settings->wall_hz);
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
    } else if (quantity_parse_size(text, &mean_bytes) && mean_bytes > 0 &&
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

static bool parse_perf_map(struct settings *settings, const char *text)
{
    return parse_switch(text, &settings->wants_perf_map);
}

static bool parse_show_secrets(struct settings *settings, const char *text)
{
    return parse_switch(text, &settings->show_secrets);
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
    {"PROF_CPU_HZ", "cpu-hz", "N", "99", "CPU samples a second; 0 turns them off",
     "a whole number from 0 to 10000", parse_cpu_hz},
    {"PROF_HEAP", "heap", "HOW", "auto", "auto, exact, off, or bytes per sample",
     "auto, exact, off, or a size from 1 to 1G", parse_heap},
    {"PROF_WALL_HZ", "wall-hz", "N", "49", "looks at waits a second; 0 turns them off",
     "a whole number from 0 to 10000", parse_wall_hz},
    {"PROF_MODE", "mode", "MODE", "record", "record, standby, manual or spans",
     "record, standby, manual or spans", parse_mode},
    {"PROF_DELAY", "delay", "T", NULL, "start sampling this long after the program",
     "a time, such as 500ms, 30s or 2m", parse_delay},
    {"PROF_DURATION", "duration", "T", NULL, "end the recording after this much sampling",
     "a time above 0, such as 500ms, 30s or 2m", parse_duration},
    {"PROF_TOGGLE_SIGNAL", "toggle-signal", "SIG", NULL, "a signal that stops and starts sampling",
     "USR1, USR2, HUP, QUIT, PROF, WINCH, PWR, or a number from 34 to 64", parse_toggle_signal},
    {"PROF_TAGS", "tags", "K=V,...", NULL, "label every sample",
     "up to 16 pairs, such as service=api,pod=a1", parse_tags},
    {"PROF_SESSION_RATE", "session-rate", "N", "1", "the share of runs that are profiled at all",
     "a number from 0 to 1", parse_session_rate},
    {"PROF_EXIT_SCAN", "exit-scan", "WHEN", "auto",
     "look for lost blocks: auto (if quick), always, never", "auto, always or never",
     parse_exit_scan},
    {"PROF_PERF_MAP", "perf-map", "on|off", NULL, "have Node name its functions (default on)",
     "on or off", parse_perf_map},
    {"PROF_MAX_SIZE", "max-size", "SIZE", "1G", "stop writing past this size",
     "a size of 4k or more, such as 500M", parse_max_size},
    {"PROF_COLLECTOR", "collector", "SOCKET", NULL, "stream to this collector's socket",
     "a socket's path of at most 107 bytes", parse_collector},
    {"PROF_DIR", "dir", "FOLDER", NULL, "where sockets are kept", "a path", parse_directory},
    {"PROF_SHOW_SECRETS", "show-secrets", NULL, NULL,
     "do not mask passwords and tokens in arguments", "1 or 0", parse_show_secrets},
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
