/* The warnings about generated code that has no names. */
#include "analysis/warnings.h"

#include "base/memory.h"

/* A stack that went wrong can leave a few addresses that are in no binary. */
enum { MIN_UNNAMED_WITHOUT_MAP = 8 };

#define TEXT_OF(number) #number
#define EXPANDED_TEXT_OF(macro) TEXT_OF(macro)

static const struct {
    const char *code;
    const char *cause; /* Follows the map's path. */
    const char *next_step;
} advice[MAP_TROUBLES] = {
    [MAP_MISSING] =
        {"no-perf-map", "is missing or cannot be read",
         "Run Node 18 or later under `prof record`, or with PROF_PERF_MAP=on; give Java "
         "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
         "-XX:+PreserveFramePointer."},
    [MAP_UNTRUSTED] = {"perf-map-untrusted", "is not a regular file of that user's or root's",
                       "Remove it, and record again."},
    [MAP_OF_ANOTHER] = {"perf-map-stale", "is from another process with that pid",
                        "Have the runtime write its map, and report soon after the run."},
    [MAP_TOO_LARGE] = {"perf-map-too-large", "is over " EXPANDED_TEXT_OF(MAP_MAX_MIB) " MiB",
                       "Restart the program, or give Node --perf-basic-prof-only-functions."},
    [MAP_EMPTY] = {"perf-map-empty", "lists none of it",
                   "Have the runtime write its map once the code has run, and report again."},
    [MAP_DAMAGED] = {"perf-map-damaged", "has lines that are not `START SIZE name`",
                     "Check that the disk has room and that nothing else writes to it, and record "
                     "again."},
};

void warnings_add_generated(struct findings *findings, const struct profile *profile)
{
    const struct code *code = &profile->code;
    bool is_told[MAP_TROUBLES] = {[MAP_FINE] = true};
    for (size_t i = 1; i < code->modules.count; i++) {
        const struct module *module = &code->modules.items[i];
        enum map_trouble trouble = module->generator.trouble;
        /* A map that gave names once is not missed when it has been removed. */
        bool is_excused =
            trouble != MAP_DAMAGED && trouble != MAP_TOO_LARGE &&
            (module->symbols || module->generator.unnamed_count < MIN_UNNAMED_WITHOUT_MAP);
        if (is_told[trouble] || is_excused)
            continue;
        is_told[trouble] = true;
        warnings_add(findings, advice[trouble].code, ON_ALL,
                     memory_format("Code that %s generated lacks names: %s %s.",
                                   profile->processes.items[module->generator.process].name,
                                   module->path, advice[trouble].cause),
                     advice[trouble].next_step);
    }
}
