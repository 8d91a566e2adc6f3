#include "symbols/advice.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "profile/system.h"

const struct advice_words advice_table[ADVICE_COUNT] = {
    [ADVICE_MISSING] = {"binary-missing",
                        "Names are missing for what was deleted, or cannot be read here:",
                        "Give --symbols a folder with the same build, or run `prof report` once "
                        "where it was recorded."},
    [ADVICE_REPLACED] = {"binary-replaced",
                         "Names are missing for what was rebuilt or replaced since it ran:",
                         "Give --symbols a folder with the build that ran, or record again."},
    [ADVICE_STRIPPED] = {"no-symbols", "Symbols are missing from",
                         "Build with -g and do not strip, or report again with --symbols DIR."},
    [ADVICE_STRIPPED_ELSEWHERE] = {"no-symbols", "Symbols are missing from",
                                   ADVICE_FIND_DEBUG_FILE},
    [ADVICE_NO_LINES] = {"no-lines", "Source lines are missing from", "Build with -g."},
    [ADVICE_LINES_ELSEWHERE] = {"no-lines", "Source lines are missing from",
                                ADVICE_FIND_DEBUG_FILE},
    [ADVICE_ZSTD] = {"no-lines",
                     "Source lines are missing, as this libdw cannot read the zstd sections of",
                     ADVICE_CONVERT_ZSTD},
    [ADVICE_LACKS_SHARED] = {"no-lines",
                             "Source lines are missing, for want of the file that dwz split off",
                             "Give --symbols a folder with that file."},
    [ADVICE_LACKS_OBJECTS] = {"no-inlined-calls",
                              "Inlined calls are missing, for want of the .dwo files of",
                              "Record again with those files where they were built, or build "
                              "without -gsplit-dwarf."},
    [ADVICE_IN_PACKAGE] = {"no-inlined-calls",
                           "Inlined calls are missing, as this libdw cannot read the DWARF package "
                           "(.dwp) of",
                           "Record again with its .dwo files where they were built, or with "
                           "elfutils 0.191 or later."},
};

static bool is_interpreter(const char *name)
{
    static const char *const stems[] = {
        "python", "libpython", "pypy", "ruby",   "libruby", "php",  "libphp", "php-fpm",
        "perl",   "libperl",   "lua",  "luajit", "node",    "java", "libjvm", "beam"};
    char *stem = memory_copy_start(name, strcspn(name, DIGITS "."));
    bool is_known = string_among(stem, stems, LENGTH_OF(stems)) != NULL;
    free(stem);
    return is_known;
}

/* Whether someone other than the user built it. */
static bool is_installed(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/", "/node_modules/",
                                          "/gems/",          "/lib-dynload/",   "/nix/store/",
                                          "conda3/",         "/conda/",         "/snap/"};
    for (size_t i = 0; i < LENGTH_OF(folders); i++) {
        if (strstr(path, folders[i]))
            return true;
    }
    return system_owns_path(path) || is_interpreter(path_base_name(path));
}

enum advice advice_for(const char *path, enum module_symbols symbols, enum debug_obstacle obstacle)
{
    static const enum advice by_obstacle[DEBUG_OBSTACLES] = {
        [DEBUG_ZSTD] = ADVICE_ZSTD,
        [DEBUG_LACKS_SHARED] = ADVICE_LACKS_SHARED,
        [DEBUG_LACKS_OBJECTS] = ADVICE_LACKS_OBJECTS,
        [DEBUG_IN_PACKAGE] = ADVICE_IN_PACKAGE};
    if (by_obstacle[obstacle])
        return by_obstacle[obstacle];
    bool is_elsewhere = obstacle == DEBUG_APART || is_installed(path);
    switch (symbols) {
    case MODULE_HAS_NAMES:
        return is_elsewhere ? ADVICE_LINES_ELSEWHERE : ADVICE_NO_LINES;
    case MODULE_STRIPPED:
        return is_elsewhere ? ADVICE_STRIPPED_ELSEWHERE : ADVICE_STRIPPED;
    case MODULE_MISSING:
        return ADVICE_MISSING;
    case MODULE_REPLACED:
        return ADVICE_REPLACED;
    default:
        return ADVICE_NONE;
    }
}
