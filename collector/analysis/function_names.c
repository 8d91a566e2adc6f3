#include "analysis/function_names.h"

#include "base/array.h"
#include "base/strings.h"

#include <ctype.h>
#include <string.h>

void name_add_nested(struct text *text, const char *name, int levels)
{
    static const char *const noise[] = {"__cxx11::", "__1::", "(anonymous namespace)::"};
    size_t start = text->length;
    int depth = 0;
    for (const char *next = name; *next; next++) {
        for (size_t i = 0; i < LENGTH_OF(noise); i++) {
            if (string_starts_with(next, noise[i]) && next[strlen(noise[i])])
                next += strlen(noise[i]);
        }
        /* Rust's "<Type as Trait>::method" opens with a bracket, and so does "operator<". */
        const char *kept = text_string(text) + start;
        bool follows_name = next > name && (isalnum((unsigned char)next[-1]) || next[-1] == '_' ||
                                            next[-1] == ')' || next[-1] == ']');
        if (!depth && !levels && string_starts_with(next, "::<") &&
            !string_starts_with(next, "::<impl")) {
            next += strlen("::");
            follows_name = true;
        }
        if (*next == '<' && (depth || (follows_name && !string_ends_with(kept, "operator"))))
            depth++;
        /* The demangler parts two closing brackets with a space. */
        if (depth <= levels && !(depth && string_starts_with(next, " >")))
            text_add_bytes(text, next, 1);
        if (depth && *next == '>' && next[-1] != '-')
            depth--;
    }
}

void name_add_brief(struct text *text, const char *name)
{
    name_add_nested(text, name, 0);
}

/* "allocate", "checked_alloc" and "alloc_or_die", but not "allocate_node". */
static bool is_checked_verb(const char *name)
{
    static const char *const prefixes[] = {"checked_", "safe_", "must_", "try_", "mem_", "my_"};
    static const char *const verbs[] = {"reallocate", "allocate", "alloc"};
    for (size_t i = 0; i < LENGTH_OF(prefixes); i++)
        name = string_past(name, prefixes[i]);
    for (size_t i = 0; i < LENGTH_OF(verbs); i++) {
        if (strncasecmp(name, verbs[i], strlen(verbs[i])) != 0)
            continue;
        const char *rest = name + strlen(verbs[i]);
        return !*rest || string_starts_with(rest, "_or_") || strcmp(rest, "_zeroed") == 0;
    }
    return false;
}

bool name_is_of_wrapper(const char *full_name)
{
    static const char *const parts[] = {"malloc",  "calloc", "realloc",    "zalloc",
                                        "palloc",  "xalloc", "memalign",   "strdup",
                                        "strndup", "memdup", "slice_alloc"};
    if (!strcasestr(full_name, "al") && !strcasestr(full_name, "dup"))
        return false;
    struct text brief = {0};
    name_add_brief(&brief, full_name);
    /* An overload's arguments follow its name directly, unlike a Go method's "(*Type)". */
    const char *arguments = strchr(text_string(&brief), '(');
    if (arguments && arguments > brief.bytes && arguments[-1] != '.')
        text_truncate(&brief, (size_t)(arguments - brief.bytes));
    const char *name = strrchr(text_string(&brief), ':');
    name = name ? name + 1 : text_string(&brief);
    bool is_wrapper = false;
    for (size_t i = 0; i < LENGTH_OF(parts); i++) {
        /* Not "preallocate" or "PublicAllocator". */
        const char *found = strcasestr(name, parts[i]);
        is_wrapper |= found && !string_starts_with(found + strlen(parts[i]), "at");
    }
    is_wrapper |= is_checked_verb(name);
    text_free(&brief);
    return is_wrapper;
}

bool name_is_of_dispatcher(const char *name)
{
    static const char *const prefixes[] = {"PyObject_Call", "_PyObject_Call",
                                           "_PyObject_MakeTpCall", "cfunction_", NULL};
    return string_starts_with_any(name, prefixes) || strcasestr(name, "vectorcall");
}
