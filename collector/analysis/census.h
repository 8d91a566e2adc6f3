/* One process's blocks by call site: what is live at the end of a period, and how it got there.
 * Private to the leak analysis. */
#ifndef PROF_ANALYSIS_CENSUS_H
#define PROF_ANALYSIS_CENSUS_H

#include "analysis/blame.h"
#include "analysis/growth.h"
#include "profile/profile.h"

/* What a scan made of some blocks. */
enum fate {
    FATE_KEPT, /* Referenced, or not scanned. */
    FATE_LOST,
    FATE_DOUBTFUL,   /* Unreferenced, but a running thread may have hidden the pointer. */
    FATE_SUPPRESSED, /* Lost, and hanging from a suppressed block. */
    FATE_COUNT
};

/* Live blocks of one stack, thread and birth. Its bytes may be 0. */
struct cohort {
    struct heap_change sum;
    uint32_t site;
    uint32_t head_stack; /* As in struct lost_blocks. */
    enum fate fate;
};

struct census_site {
    struct blame blame;
    struct history histories[FATE_COUNT];
    struct judgement judgements[FATE_COUNT]; /* From census_judge(), for fates that have blocks. */
    int64_t freed_samples;
    bool is_mapped;
    bool is_suppressed;
    bool is_mostly_lost; /* By a scan in which it was only sampled. */
};

/* Set the fields up to `period`, and leave the rest zero. It borrows them. */
struct census {
    const struct profile *profile;
    struct blamer *blamer;
    const bool *keeps_thread;
    const bool *is_suppressed; /* By stack. */
    uint32_t process;
    struct period period;
    struct history whole; /* Of the heap, without mappings. */
    ARRAY(struct cohort) cohorts;
    ARRAY(struct census_site) sites;
    struct map cohorts_by_key;
    struct map sites_by_stack;
    struct map sites_by_place;
};

/* `changes` are the indices of the process's heap changes. */
void census_take(struct census *census, const uint32_t *changes, size_t count);
void census_free(struct census *census);

/* The index of a stack's site, which is added if it is new. */
uint32_t census_site(struct census *census, uint32_t stack, bool is_mapped);

/* The same for any two frames that make one site with their caller. */
uint64_t census_place_key(const struct code *code, struct blame blame);

/* The cohort that holds blocks like these, which is added empty if it is new. Borrowed until the
 * next call. */
struct cohort *census_cohort(struct census *census, const struct heap_change *like);

/* Gives each cohort its fate by the process's scan, splitting those that are lost in part. In
 * census_lost.c. */
void census_apply_scan(struct census *census);

/* Gives the sites their judgements. It leaves the cohorts in order of site, fate and birth, and
 * none of them empty. In census_judge.c, as are the next two. */
void census_judge(struct census *census);

/* The index after the last cohort with the same site and fate as that one. */
size_t census_piece_end(const struct census *census, size_t first);
void census_drop_empty_cohorts(struct census *census);

static inline bool census_is_growing(const struct census_site *site)
{
    return site->judgements[FATE_KEPT].verdict == VERDICT_GROWING;
}

/* Calls a site steady although it rose. */
static inline void census_excuse(struct census_site *site, const char *reason)
{
    site->judgements[FATE_KEPT].verdict = VERDICT_STEADY;
    site->judgements[FATE_KEPT].reason = reason;
    site->judgements[FATE_KEPT].has_trend = false;
}

void census_excuse_imports(struct census *census);      /* In census_imports.c. */
void census_excuse_replacements(struct census *census); /* In census_replacements.c. */
void census_doubt_inherited(struct census *census);     /* In census_inherited.c. */
void census_doubt_reused(struct census *census);        /* In census_free_lists.c. */

/* When the process began to free its heap on its way out, or a long scan of it began; otherwise the
 * period's end. Takes the arguments of census_take(). In census_ending.c, as is the next. */
int64_t census_run_end_us(const struct census *census, const uint32_t *changes, size_t count);

/* Given two judged censuses of one process, leaves in the earlier only the growing sites that the
 * ending has hidden, and takes what is left of those out of the later. */
void census_prefer_run(struct census *at_end, struct census *before);

#endif
