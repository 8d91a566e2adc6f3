#include "symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

/* Keeps libiberty from declaring a basename() that clashes with glibc's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/strings.h"
#include "base/text.h"

static void cut_suffixes(char *symbol)
{
    static const char *const suffixes[] = {"@",          ".cold",       ".part.",
                                           ".isra.",     ".constprop.", ".llvm.",
                                           ".lto_priv.", ".localalias", ".__uniq."};
    for (size_t i = 0; i < LENGTH_OF(suffixes) && *symbol; i++) {
        char *suffix = strstr(symbol + 1, suffixes[i]);
        /* ".cold" must end there: Go has functions such as "main.coldStart". */
        if (suffix && (strcmp(suffixes[i], ".cold") != 0 || strchr(".", suffix[strlen(".cold")])))
            *suffix = '\0';
    }
}

/* The length of "(int) const" when "::" follows it, as in a lambda's name; or 0. */
static size_t enclosing_arguments_length(const char *open)
{
    const char *next = open;
    for (int depth = 0; *next;) {
        depth += (*next == '(') - (*next == ')');
        next++;
        if (!depth)
            break;
    }
    next = string_past(next, " const");
    return string_starts_with(next, "::") ? (size_t)(next - open) : 0;
}

/* Adds the argument lists that it takes out to `removed`, which may be NULL. */
static void shorten(char *name, struct text *removed)
{
    char *out = name;
    for (const char *next = name; *next;) {
        size_t skipped = 0;
        if (string_starts_with(next, "[abi:"))
            skipped = strcspn(next, "]") + (strchr(next, ']') != NULL);
        else if (*next == '(' && !string_starts_with(next, "(anonymous"))
            skipped = enclosing_arguments_length(next);
        if (skipped && *next == '(' && removed) {
            text_add(removed, " in ");
            text_add_bytes(removed, next, skipped);
        }
        if (skipped)
            next += skipped;
        else
            *out++ = *next++;
    }
    *out = '\0';
}

char *demangle(const char *symbol)
{
    symbol = string_past(symbol, "__GI_");
    char *plain = memory_copy_string(symbol);
    cut_suffixes(plain);
    /* Rust first: its older names are valid C++ names too. */
    char *name = rust_demangle(plain, DMGL_NO_OPTS);
    if (!name && (name = cplus_demangle_v3(plain, DMGL_ANSI)))
        shorten(name, NULL);
    if (!name)
        return plain;
    free(plain);
    return name;
}

char *demangle_arguments(const char *symbol)
{
    char *plain = memory_copy_string(symbol);
    cut_suffixes(plain);
    char *name = cplus_demangle_v3(plain, DMGL_ANSI);
    char *whole = name ? cplus_demangle_v3(plain, DMGL_ANSI | DMGL_PARAMS) : NULL;
    const char *start = whole ? strstr(whole, name) : NULL;
    struct text arguments = {0};
    if (start) {
        text_add(&arguments, start + strlen(name));
        shorten(name, &arguments);
    }
    free(whole);
    free(name);
    free(plain);
    return text_take(&arguments);
}
