/* Scans and a sampled service for the fake shim, and ways to read the verdicts on them. */
#ifndef PROF_TESTS_FAKE_LEAKS_H
#define PROF_TESTS_FAKE_LEAKS_H

#include "analysis/leaks.h"
#include "fake_shim.h"

#define SECOND (1000 * MS)

/* Blocks that were all recorded. A head of 0 makes them direct. */
void shim_lost(struct fake_shim *shim, uint32_t stack, uint32_t head, int64_t birth_us,
               uint64_t blocks, uint64_t bytes);
void shim_scan(struct fake_shim *shim, int64_t at_us, enum wire_scan_method method,
               uint32_t running_threads);
void shim_exit(struct fake_shim *shim, int64_t at_us);

enum habit {
    HABIT_KEEPS,         /* Never frees. */
    HABIT_DROPS,         /* Never frees, and 95% of its blocks are unreferenced. */
    HABIT_EVICTS_OLDEST, /* Each block lives for lifetime_s. */
    HABIT_EVICTS_ANY     /* Each block lives for lifetime_s on average. */
};

/* A call site whose blocks come at random. */
struct fake_site {
    const char *name;
    enum habit habit;
    double bytes_per_s;
    double lifetime_s;
    double until_s; /* It allocates nothing after this; 0 for never. */
};

struct fake_service {
    uint64_t seed;
    double attach_s;
    double end_s;
    double interval_bytes; /* Before the attach; after it, an eighth. 0 records every block. */
};

/* What a collector records from the attach to a scan at the end. Blocks are of 256 bytes. */
struct profile *profile_of_service(struct fake_service service, const struct fake_site *sites,
                                   size_t site_count);

/* The named function's site with that verdict, or NULL. */
const struct leak_site *site_with(const struct profile *profile, const struct leaks *leaks,
                                  const char *name, enum verdict verdict);

/* Checks lines of "verdict function bytes", and frees the profile. */
void assert_verdicts(struct profile *profile, const struct suppressions *suppressions,
                     const char *expected);

#endif
