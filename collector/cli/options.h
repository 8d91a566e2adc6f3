/* What the user asked for. */
#ifndef PROF_CLI_OPTIONS_H
#define PROF_CLI_OPTIONS_H

#include "analysis/comparison.h"
#include "cli/store_options.h"
#include "formats/format.h"
#include "ingest/workload.h"
#include "serve/http_access.h"
#include "serve/push_settings.h"
#include "wire/settings.h"

/* Borrows the program's arguments. */
struct options {
    ARRAY(char *) operands; /* Files, or a command; followed by an uncounted NULL. */
    struct query query;
    struct settings settings;
    struct http_settings http;
    const struct format *format;
    const char *output;
    const char *pid;           /* Or a name. */
    unsigned failing_verdicts; /* Bit 1 << verdict for each that fails the gate. */
    bool judges_all_programs;
    ARRAY(const char *) suppressions;
    int64_t duration_us; /* 0 if none was given. */
    size_t limit;
    struct comparison_rules comparing;
    struct store_options store;
    struct workload_plan workload; /* Its command is NULL if there is none. */
    struct push_settings push;     /* Its URL is NULL if there is none. */
    const char *title;
    const char *working_folder; /* Of the command that is run. */
    const char *page;           /* A pattern as for PROF_OUTPUT, or "-". */
    const char *json;           /* Likewise. */
    bool opens_page;
    bool collects_only;
    size_t run_count;            /* 0 if none was given. */
    bool operands_follow_dashes; /* `--` came before the first operand. */
    bool wants_scan;
    bool embeds_source;
    bool wants_help;
};

static inline bool options_want_json(const struct options *options)
{
    return options->format == format_named("json");
}

#endif
