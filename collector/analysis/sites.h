/* The lines of the user's own code that a profile's cost comes from.
 * The standard library, installed packages and allocator wrappers are passed over, and named as the
 * way there. */
#ifndef PROF_ANALYSIS_SITES_H
#define PROF_ANALYSIS_SITES_H

#include "analysis/select.h"

struct site {
    struct cost cost;
    double error;      /* One standard deviation. */
    uint32_t function; /* In the profile. */
    const char *file;  /* With `line`, the function's costliest line; may be empty. */
    uint32_t line;
    uint32_t unnamed; /* The function with no name that it stands in for, or 0. */
    /* These two are functions, or 0 when none stands for most of the site's cost. */
    uint32_t via;    /* What it called. */
    uint32_t caller; /* What called it. */
    bool is_split;   /* Other sites have the same place, and only `caller` sets this one apart. */
    char *on; /* For wall and off-CPU: "running", "mutex db_lock, held by \"gc\"". Or NULL. */
};

struct sites {
    ARRAY(struct site) top; /* Costliest first. */
    struct cost total;      /* Of every site, shown or not. */
    double unseen_variance; /* The selection's. Their errors and the total include it. */
};

struct site_filter {
    bool (*keeps)(const void *context, const struct selected *entry); /* NULL keeps all. */
    const void *context;
};

void sites_find(struct sites *sites, const struct profile *profile,
                const struct selection *selection, struct site_filter filter, size_t max_sites);
void sites_free(struct sites *sites);

#endif
