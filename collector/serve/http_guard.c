#include "serve/http_guard.h"

#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "base/strings.h"

enum { MAX_PLUS_SIGNS = 6 };

/* By the kind of value, so that a new flag that takes a command or a path is kept out too. */
bool http_guard_offers(const struct query_flag *flag)
{
    static const char *const kinds[] = {"TYPE", "RE", "RE=>TEXT", "K=V", "NAME", "KEY", "N"};
    return !flag->value_name || string_among(flag->value_name, kinds, LENGTH_OF(kinds));
}

/* regcomp() copies what is repeated, so nested repeats multiply, and it has no limit on steps. */
static bool can_explode(const char *expression)
{
    size_t plus_signs = 0;
    for (const char *next = expression; *next; next++) {
        if (*next == '{' || (*next == '\\' && isdigit((unsigned char)next[1])))
            return true;
        plus_signs += *next == '+';
        next += *next == '\\' && next[1];
    }
    return plus_signs > MAX_PLUS_SIGNS;
}

bool http_guard_check(const struct query_flag *flag, const char *value, struct error *error)
{
    static const char *const posix_flags[] = {"process", "thread", "span"};
    if (!http_guard_offers(flag)) {
        error_set(error, "it cannot be given in an address");
        return error_advise(error, strcmp(flag->value_name, "TIME") == 0
                                       ? "Choose the range with since and until."
                                       : "Give it to `prof report --store`.");
    }
    if (!string_among(flag->name, posix_flags, LENGTH_OF(posix_flags)) || !can_explode(value))
        return true;
    error_set(error, "the expression could take too long");
    return error_advise(error, "Write it with no {N}, no back-reference, and at most %d of +.",
                        MAX_PLUS_SIGNS);
}
