#include "doctor/binaries.h"

#include <string.h>

#include "base/strings.h"
#include "base/text.h"
#include "ingest/diagnosis.h"
#include "ingest/program.h"
#include "ingest/shim_path.h"

enum { MAX_NAMED_LIBRARIES = 3 };

enum fault {
    FAULT_GONE,
    FAULT_REPLACED,
    FAULT_STRIPPED,
    FAULT_STRIPPED_ELSEWHERE,
    FAULT_NO_LINES,
    FAULT_LINES_ELSEWHERE,
    FAULT_ZSTD,
    FAULT_NO_UNWIND_TABLES,
    FAULT_NO_BUILD_ID,
    FAULT_STRIPPED_PACKAGE,
    FAULT_COUNT
};

#define FIND_A_COPY "Give --symbols or PROF_SYMBOL_PATH a folder with the old build, or restart it."

static const struct {
    enum check_level level;
    const char *code;
    const char *cause; /* The files' names follow. */
    const char *next_step;
} faults[FAULT_COUNT] = {
    [FAULT_GONE] = {CHECK_WARNING, "binary-missing",
                    "Functions will have no names, as the file was deleted or is out of reach:",
                    FIND_A_COPY},
    [FAULT_REPLACED] = {CHECK_WARNING, "binary-replaced",
                        "Functions will have no names, as another build has replaced", FIND_A_COPY},
    [FAULT_STRIPPED] = {CHECK_WARNING, "no-symbols", "Only exported functions will have names in",
                        "Build with -g and do not strip."},
    [FAULT_STRIPPED_ELSEWHERE] = {CHECK_WARNING, "no-symbols",
                                  "Only exported functions will have names in",
                                  ADVICE_FIND_DEBUG_FILE},
    [FAULT_LINES_ELSEWHERE] = {CHECK_WARNING, "no-lines",
                               "Source lines and inlined calls will be missing from",
                               ADVICE_FIND_DEBUG_FILE},
    [FAULT_ZSTD] = {CHECK_WARNING, "no-lines",
                    "Source lines will be missing, as this libdw cannot read the zstd sections of",
                    ADVICE_CONVERT_ZSTD},
    [FAULT_NO_LINES] = {CHECK_WARNING, "no-lines",
                        "Source lines and inlined calls will be missing from", "Build with -g."},
    [FAULT_NO_UNWIND_TABLES] = {CHECK_WARNING, "no-unwind-tables",
                                "Stacks may be cut short, as unwind tables are missing from",
                                "Build with -fasynchronous-unwind-tables."},
    [FAULT_NO_BUILD_ID] = {CHECK_NOTE, "no-build-id",
                           "Only the file's date can reveal a rebuild, as there is no build id in",
                           "Link with -Wl,--build-id."},
    [FAULT_STRIPPED_PACKAGE] = {CHECK_NOTE, "no-library-symbols",
                                "Only exported functions will have names in",
                                "If time goes there, install the -dbgsym packages."},
};

static const char *const obstacle_codes[] = {[OBSTACLE_STATIC] = "static-program",
                                             [OBSTACLE_SETUID] = "setuid-program",
                                             [OBSTACLE_FOREIGN] = "foreign-program"};

/* The files that have each fault. */
struct tally {
    struct text names[FAULT_COUNT];
    size_t counts[FAULT_COUNT];
};

static void tally_add(struct tally *tally, const char *name, const struct traits *traits,
                      bool is_packaged)
{
    bool is_stripped = traits->symbols == MODULE_STRIPPED;
    const bool has_fault[FAULT_COUNT] = {
        [FAULT_GONE] = traits->symbols == MODULE_MISSING,
        [FAULT_REPLACED] = traits->symbols == MODULE_REPLACED,
        [FAULT_STRIPPED] = traits->advice == ADVICE_STRIPPED && !is_packaged,
        [FAULT_STRIPPED_ELSEWHERE] = traits->advice == ADVICE_STRIPPED_ELSEWHERE && !is_packaged,
        [FAULT_NO_LINES] = traits->advice == ADVICE_NO_LINES && !is_packaged,
        [FAULT_LINES_ELSEWHERE] = traits->advice == ADVICE_LINES_ELSEWHERE && !is_packaged,
        [FAULT_ZSTD] = traits->advice == ADVICE_ZSTD && !is_packaged,
        [FAULT_NO_UNWIND_TABLES] = traits->lacks_unwind_tables && !traits->is_go,
        [FAULT_NO_BUILD_ID] = !traits->has_build_id && !is_packaged,
        [FAULT_STRIPPED_PACKAGE] = is_stripped && is_packaged};
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        if (has_fault[i] && tally->counts[i]++ < MAX_NAMED_LIBRARIES)
            text_format(&tally->names[i], "%s%s", tally->names[i].length ? ", " : "", name);
    }
}

/* Frees the tally. False if it held no warning. */
static bool tally_finish(struct tally *tally, struct checkup *checkup)
{
    bool has_warning = false;
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        if (!tally->counts[i])
            continue;
        if (tally->counts[i] > MAX_NAMED_LIBRARIES)
            text_format(&tally->names[i], " and %zu more", tally->counts[i] - MAX_NAMED_LIBRARIES);
        checkup_add(checkup, faults[i].level, faults[i].code, "%s %s.", faults[i].cause,
                    text_string(&tally->names[i]));
        checkup_advise(checkup, "%s", faults[i].next_step);
        text_free(&tally->names[i]);
        has_warning |= faults[i].level == CHECK_WARNING;
    }
    return has_warning;
}

static void add_sanitizer(struct checkup *checkup, const char *name)
{
    checkup_add(checkup, CHECK_PROBLEM, "sanitized-program",
                "%s is built with a sanitizer, so the shim steps aside.", name);
    checkup_advise(checkup, "Profile a build without -fsanitize.");
}

bool binaries_check_obstacles(struct checkup *checkup, const char *path, const char *name,
                              const struct traits *traits)
{
    enum obstacle obstacle = program_obstacle(path);
    if (obstacle != OBSTACLE_NONE) {
        struct error error;
        diagnosis_obstacle(name, obstacle, &error);
        checkup_add_error(checkup, obstacle_codes[obstacle], &error);
        if (obstacle == OBSTACLE_STATIC && traits->is_go)
            checkup_advise(checkup, "Use Go's own pprof, or build with CGO_ENABLED=1 and "
                                    "-ldflags=-linkmode=external.");
    } else if (traits->is_sanitized) {
        add_sanitizer(checkup, name);
    }
    return obstacle == OBSTACLE_NONE && !traits->is_sanitized;
}

void binaries_check_program(struct checkup *checkup, const char *name, const struct traits *traits)
{
    if (traits->is_go) {
        checkup_add(checkup, CHECK_WARNING, "go-program",
                    "%s is written in Go, whose own heap and goroutines cannot be seen.", name);
        checkup_advise(checkup, "Use Go's own pprof for those.");
    }
    if (traits->allocator) {
        checkup_add(checkup, CHECK_WARNING, "allocator-in-program",
                    "%s has its own %s built in, so that heap cannot be seen.", name,
                    traits->allocator);
        checkup_advise(checkup, "Link the allocator as a shared library, or use libc's.");
    }
    struct tally tally = {0};
    tally_add(&tally, name, traits, false);
    if (!tally_finish(&tally, checkup))
        checkup_add(checkup, CHECK_OK, "symbols", "%s has function names and source lines.", name);
}

static bool is_packaged(const char *path)
{
    return string_starts_with(path, "/usr/lib") || string_starts_with(path, "/lib");
}

/* Those that every profiled process has are part of the machine's checks. */
static bool is_always_there(const char *name)
{
    static const char *const prefixes[] = {SHIM_NAME, "libc.so.", "ld-linux", NULL};
    return string_starts_with_any(name, prefixes);
}

void binaries_check_libraries(struct checkup *checkup, const struct libraries *libraries)
{
    struct tally tally = {0};
    for (size_t i = 0; i < libraries->paths.count; i++) {
        const char *path = libraries->paths.items[i];
        const char *name = path_base_name(path);
        struct traits traits;
        if (is_always_there(name) || !traits_read(&traits, path, path, &checkup->search))
            continue;
        if (traits.is_sanitized) {
            add_sanitizer(checkup, name);
            break;
        }
        tally_add(&tally, name, &traits, is_packaged(path));
    }
    tally_finish(&tally, checkup);
}

enum module_symbols binaries_symbols_at(const struct checkup *checkup, const char *path)
{
    struct traits traits;
    return traits_read(&traits, path, path, &checkup->search) ? traits.symbols : MODULE_MISSING;
}
