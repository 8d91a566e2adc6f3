/* A Python program's imports can take seconds, and keep what they make. Each runs only once. */
#include <string.h>

#include "analysis/census.h"
#include "base/memory.h"
#include "base/strings.h"
#include "base/units.h"

/* A program that is still importing at this age makes up its modules as it goes. */
enum { MAX_START_UP_US = 300 * SECOND_US };

static const double min_imported_share = 0.75;

struct import {
    bool is_under_way;
    uint32_t body; /* The function of the module's top level; 0 while it is found and compiled. */
};

struct first_birth {
    int64_t time_us;
    bool is_known;
};

/* The innermost import on a stack. */
static struct import import_of(const struct code *code, uint32_t stack)
{
    struct import import = {0};
    for (; stack; stack = code->stacks.items[stack].parent) {
        const struct location *location = code_innermost(code, stack);
        const struct function *function =
            location->frame_count ? code_function_at(code, location) : NULL;
        if (!function || function->language != LANGUAGE_PYTHON)
            continue;
        if (strcmp(function->name, "<module>") == 0)
            import.body = (uint32_t)(function - code->functions.items);
        import.is_under_way = strcmp(function->name, "_find_and_load") == 0 &&
                              string_starts_with(function->file, "<frozen importlib");
        if (import.is_under_way)
            break;
    }
    return import;
}

/* A module whose top level allocates for most of the period is the program's main loop. */
static bool is_imported(const struct census *census, const struct cohort *cohorts, size_t count)
{
    const struct code *code = &census->profile->code;
    const struct period *period = &census->period;
    struct first_birth *by_body = memory_zeroed(code->functions.count, sizeof *by_body);
    int64_t bytes = 0;
    int64_t imported_bytes = 0;
    for (const struct cohort *cohort = cohorts; cohort < cohorts + count; cohort++) {
        if (cohort->sum.birth_us < period->start_us)
            continue;
        struct import import = import_of(code, cohort->sum.stack);
        struct first_birth *first = &by_body[import.is_under_way ? import.body : 0];
        first->time_us = first->is_known ? first->time_us : cohort->sum.birth_us;
        first->is_known = true;
        bool is_brief = !import.body || cohort->sum.birth_us - first->time_us <
                                            (period->end_us - period->start_us) / 2;
        bytes += cohort->sum.bytes;
        imported_bytes += import.is_under_way && is_brief ? cohort->sum.bytes : 0;
    }
    free(by_body);
    return (double)imported_bytes > min_imported_share * (double)bytes;
}

void census_excuse_imports(struct census *census)
{
    if (census->period.end_us - census->period.program_start_us > MAX_START_UP_US)
        return;
    for (size_t first = 0, end; first < census->cohorts.count; first = end) {
        const struct cohort *cohorts = &census->cohorts.items[first];
        struct census_site *site = &census->sites.items[cohorts->site];
        end = census_piece_end(census, first);
        if (cohorts->fate == FATE_KEPT && census_is_growing(site) &&
            is_imported(census, cohorts, end - first))
            census_excuse(site, "it was made by imports, which run once");
    }
}
