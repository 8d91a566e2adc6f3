/* One question about a profile. Flags, and any other way of asking, fill this one structure. */
#ifndef PROF_ANALYSIS_QUERY_H
#define PROF_ANALYSIS_QUERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "profile/types.h"

enum grouping { GROUP_NONE, GROUP_PROCESS, GROUP_THREAD };

/* Groupings by where the innermost code comes from. */
enum origin_key { ORIGIN_NONE, ORIGIN_BINARY, ORIGIN_FILE, ORIGIN_PACKAGE, ORIGIN_KEYS };

extern const char *const origin_key_names[ORIGIN_KEYS];

enum preset {
    PRESET_APP,
    PRESET_NO_STDLIB,
    PRESET_NO_IDLE,
    PRESET_FOLD_RECURSION,
    PRESET_SCRIPT,
    PRESETS
};

extern const char *const preset_names[PRESETS];

enum { QUERY_MAX_REPEATS = 32 };

#define RENAME_ARROW "=>"

/* The values of a flag that can be repeated. */
struct repeated {
    const char *values[QUERY_MAX_REPEATS];
    size_t count;
};

/* All zeros asks for the whole CPU profile. It owns nothing, so copy it to vary it. */
struct query {
    enum type_id type;
    bool has_type; /* The user chose the type. */
    enum grouping group_by;
    int64_t from_us; /* From the profile's start. */
    int64_t to_us;   /* 0 for the end. */
    /* Extended regular expressions that were checked by their flag; or NULL. */
    const char *process;
    const char *thread;
    const char *span;
    struct repeated tags; /* Each is "key=value". */

    /* What analysis/restack.h does. The expressions are those of analysis/pattern.h. */
    struct repeated focus;
    struct repeated ignore;
    struct repeated hide;
    struct repeated rename;
    bool presets[PRESETS];
    bool splits_tiers;
    const char *map_frames; /* A shell command, or NULL. */

    /* What analysis/arrange.h does. */
    enum origin_key group_origin;
    const char *group_label; /* The key of a tag, or empty for spans, or NULL. */
    bool is_reversed;
    bool splits_lines;
    double min_percent;

    const char *callers; /* The functions to show the callers and callees of, or NULL. */
    const struct suppressions *suppressions; /* For the verdicts; may be NULL. */
    bool passes_over_tools; /* The verdicts leave out the system's tools (profile/tools.h). */
    bool is_native_only;    /* Memory means what comes from malloc and mmap, and nothing else. */
};

struct query_flag {
    const char *name;       /* Without its dashes. */
    const char *value_name; /* NULL for a switch. */
    const char *meaning;
    /* The query borrows the value. */
    bool (*parse)(struct query *query, const char *value, struct error *error);
};

extern const struct query_flag query_flag_table[];
extern const size_t query_flag_table_length;

/* Refuses flags that are each valid and contradict one another. */
bool query_check(const struct query *query, struct error *error);

/* Whether it drops or rewrites any stack. */
bool query_restacks(const struct query *query);

/* Whether it filters or groups by a trace's ids. */
bool query_names_traces(const struct query *query);

/* The name of what it groups by, or NULL. */
const char *query_group_key(const struct query *query);

/* Its flags as a user would give them, but for the type and the grouping. The caller frees it. */
char *query_describe(const struct query *query);

/* Whether it leaves out any process, thread, time or stack. */
bool query_narrows(const struct query *query);

/* The ends of its range, on the clock of a profile that starts at start_us. */
static inline int64_t query_from_us(const struct query *query, int64_t start_us)
{
    return query->from_us ? start_us + query->from_us : INT64_MIN;
}

static inline int64_t query_to_us(const struct query *query, int64_t start_us)
{
    return query->to_us ? start_us + query->to_us : INT64_MAX;
}

/* Whether its type comes from the leak analysis. */
bool query_is_of_verdict(const struct query *query);

#endif
