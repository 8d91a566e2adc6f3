#include "symbols/jit_name.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"

enum { MAX_DIGITS = 9 };

/* NULL unless it names a script's code. The prefixes have changed with V8's versions. */
static const char *skip_kind(const char *name)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    for (size_t i = 0; i < LENGTH_OF(kinds); i++) {
        if (string_starts_with(name, kinds[i]))
            return name + strlen(kinds[i]);
    }
    return NULL;
}

static enum tier read_tier(const char **cursor)
{
    static const char marks[TIERS] = {[TIER_INTERPRETED] = '~',
                                      [TIER_BASELINE] = '^',
                                      [TIER_MIDDLE] = '+',
                                      [TIER_OPTIMISED] = '*'};
    /* An "o" marks code that was compiled to replace a running loop. */
    *cursor += string_starts_with(*cursor, "o+") || string_starts_with(*cursor, "o*");
    for (enum tier tier = TIER_INTERPRETED; tier < TIERS; tier++) {
        if (**cursor != marks[tier])
            continue;
        /* A prime marks code that is specialised for one closure. */
        *cursor += (*cursor)[1] == '\'' ? 2 : 1;
        return tier;
    }
    return TIER_UNKNOWN;
}

/* Takes ":NUMBER" off the end, if it is there. */
static bool cut_number(char *text, uint32_t *number)
{
    char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, DIGITS) : 0;
    if (!digits || digits > MAX_DIGITS || colon[1 + digits])
        return false;
    *number = (uint32_t)strtoul(colon + 1, NULL, DECIMAL);
    *colon = '\0';
    return true;
}

/* Both a name ("get size") and a path can hold spaces. */
static char *find_space_before_file(char *text)
{
    static const char *const starts[] = {" /", " file://", " node:"};
    char *first = NULL;
    for (size_t i = 0; i < LENGTH_OF(starts); i++) {
        char *found = strstr(text, starts[i]);
        first = found && (!first || found < first) ? found : first;
    }
    if (first)
        return first;
    /* Code from a string has a place such as "[worker eval]". */
    char *bracket = string_ends_with(text, "]") ? strrchr(text, '[') : NULL;
    return bracket && bracket > text && bracket[-1] == ' ' ? bracket - 1 : strrchr(text, ' ');
}

/* Formats that hold only names must still tell one anonymous function from another. */
static char *describe_anonymous(const struct function *function)
{
    if (!function->file || !*function->file)
        return memory_copy_string("(anonymous)");
    return memory_format("(anonymous %s:%u)", path_base_name(function->file), function->line);
}

static uint32_t read_function(struct code *code, const char *text)
{
    char *copy = memory_copy_string(text);
    struct function function = {.name = copy, .language = LANGUAGE_JIT};
    /* The last number is the column, if there are two. */
    if (cut_number(copy, &function.line)) {
        cut_number(copy, &function.line);
        char *space = find_space_before_file(copy);
        function.name = space ? copy : "";
        function.file = path_from_url(space ? space + 1 : copy);
        if (space)
            *space = '\0';
    }
    char *anonymous = *function.name ? NULL : describe_anonymous(&function);
    function.name = anonymous ? anonymous : function.name;
    uint32_t index = code_function(code, function);
    free(anonymous);
    free(copy);
    return index;
}

bool jit_name_is_of_script(const char *name)
{
    /* "JS::Call" and "Script::Run" are C++. */
    const char *rest = skip_kind(name);
    return rest && *rest != ':';
}

struct jit_name jit_name_read(struct code *code, const char *name)
{
    const char *rest = skip_kind(name);
    if (!rest)
        return (struct jit_name){
            code_function(code, (struct function){.name = name, .language = LANGUAGE_JIT}),
            TIER_UNKNOWN};
    enum tier tier = read_tier(&rest);
    return (struct jit_name){read_function(code, rest), tier};
}
