/* What the user asked for, and the flags that say it. */
#ifndef PROF_CLI_OPTIONS_H
#define PROF_CLI_OPTIONS_H

#include "analysis/comparison.h"
#include "cli/serve_flags.h"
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
    bool opens_page;
    bool collects_only;
    size_t run_count;            /* 0 if none was given. */
    bool operands_follow_dashes; /* `--` came before the first operand. */
    bool wants_scan;
    bool show_secrets;
    bool embeds_source;
    bool wants_help;
};

struct flag {
    const char *name;       /* Without its dashes. */
    const char *value_name; /* NULL for a switch, whose value is "1". */
    const char *meaning;    /* NULL to leave it out of the help. */
    const char *fallback;
    char letter;
    bool (*apply)(const struct flag *flag, const char *value, struct options *options,
                  struct error *error);
    const void *row; /* What it was made from, in another table. */
};

struct flags {
    ARRAY(struct flag) list;
};

/* A flag's row that says which member of the options it sets, for the next three. */
#define FLAG_FIELD(member) (&(const size_t){offsetof(struct options, member)})

bool flag_apply_text(const struct flag *flag, const char *value, struct options *options,
                     struct error *error);
bool flag_apply_time(const struct flag *flag, const char *value, struct options *options,
                     struct error *error);
bool flag_apply_switch(const struct flag *flag, const char *value, struct options *options,
                       struct error *error);

/* Each adds a family of flags. */
void flags_add_settings(struct flags *flags);
void flags_add_query(struct flags *flags);
void flags_add_output(struct flags *flags);
void flags_add_format(struct flags *flags);
void flags_add_page(struct flags *flags);
void flags_add_symbols(struct flags *flags);
void flags_add_common(struct flags *flags);
void flags_add_text_or_json(struct flags *flags); /* A --format with only those two. */
void flags_add_duration(struct flags *flags);
void flags_add_pid(struct flags *flags);
void flags_add_attach(struct flags *flags);
void flags_add_running(struct flags *flags);
void flags_add_results(struct flags *flags); /* Those of the last that need no command. */
void flags_add_pushing(struct flags *flags);
void flags_add_top(struct flags *flags);
void flags_add_ps(struct flags *flags);
void flags_add_doctor(struct flags *flags);
void flags_add_leaks(struct flags *flags);
void flags_add_diff(struct flags *flags);
void flags_add_compare(struct flags *flags);
void flags_add_http(struct flags *flags);
void flags_add_limit(struct flags *flags);
void flags_add_json(struct flags *flags); /* flags_add_text_or_json(), and --limit. */

bool options_want_json(const struct options *options);

/* Adds only the named flags of a family. The names end with NULL. */
void flags_add_some(struct flags *flags, void (*add_family)(struct flags *flags),
                    const char *const *names);

/* With `stops_at_operand`, the first operand and all that follows it are a command to run. */
bool options_parse(struct options *options, const struct flags *flags, char **arguments,
                   bool stops_at_operand, struct error *error);

#endif
