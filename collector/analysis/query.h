/* One question about a profile. Flags, and any other way of asking, fill this one structure. */
#ifndef PROF_ANALYSIS_QUERY_H
#define PROF_ANALYSIS_QUERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/types.h"
#include "base/error.h"

enum grouping { GROUP_NONE, GROUP_PROCESS, GROUP_THREAD };

/* All zeros asks for the whole CPU profile. It owns nothing, so copy it to vary it. */
struct query {
    enum type_id type;
    bool has_type; /* The user chose the type. */
    enum grouping group_by;
    int64_t from_us; /* From the profile's start. */
    int64_t to_us;   /* 0 for the end. */
    const char
        *process; /* Extended regular expressions that were checked by their flag; or NULL. */
    const char *thread;
    const struct suppressions *suppressions; /* For the verdicts; may be NULL. */
};

struct query_flag {
    const char *name; /* Without its dashes. */
    const char *value_name;
    const char *meaning;
    /* The query borrows the value. */
    bool (*parse)(struct query *query, const char *value, struct error *error);
};

extern const struct query_flag query_flag_table[];
extern const size_t query_flag_table_length;

/* Refuses flags that are each valid and contradict one another. */
bool query_check(const struct query *query, struct error *error);

/* Whether it leaves out any process, thread or time. */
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
