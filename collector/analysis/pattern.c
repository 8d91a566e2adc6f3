#include "analysis/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_STEPS = 1000000, MAX_NAME_BYTES = 1 << 16 };

struct pattern {
    char *source;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    bool is_too_costly;
};

struct pattern *pattern_new(const char *source, size_t length, struct error *error)
{
    int failure;
    size_t offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, length, PCRE2_UTF | PCRE2_ALT_BSUX,
                                     &failure, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[ERROR_MAX_BYTES / 4];
        pcre2_get_error_message(failure, reason, sizeof reason);
        error_set(error, "'%.*s' is not a regular expression: %s", (int)length, source, reason);
        error_advise(error, "Put a backslash before ( [ { * + ? to match it as it is.");
        return NULL;
    }
    struct pattern *pattern = memory_zeroed(1, sizeof *pattern);
    *pattern =
        (struct pattern){.source = memory_copy_start(source, length),
                         .code = code,
                         .match = memory_checked(pcre2_match_data_create_from_pattern(code, NULL)),
                         .limits = memory_checked(pcre2_match_context_create(NULL))};
    pcre2_set_match_limit(pattern->limits, MAX_STEPS);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern->source);
    free(pattern);
}

bool pattern_matches(struct pattern *pattern, const char *name)
{
    if (pattern->is_too_costly)
        return false;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
                             pattern->match, pattern->limits);
    pattern->is_too_costly = result < 0 && result != PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

void pattern_replace(struct pattern *pattern, struct text *name, const char *replacement)
{
    if (!pattern_matches(pattern, text_string(name)))
        return;
    size_t length = MAX_NAME_BYTES;
    PCRE2_UCHAR *replaced = memory_resize(NULL, length, 1);
    pattern->is_too_costly =
        pcre2_substitute(pattern->code, (PCRE2_SPTR)text_string(name), name->length, 0,
                         PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_LITERAL, pattern->match,
                         pattern->limits, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, replaced,
                         &length) < 0;
    if (!pattern->is_too_costly) {
        text_truncate(name, 0);
        text_add_bytes(name, replaced, length);
    }
    free(replaced);
}

bool pattern_check(const struct pattern *pattern, struct error *error)
{
    if (!pattern->is_too_costly)
        return true;
    error_set(error, "'%s' takes too long on some name, or makes it too long", pattern->source);
    return error_advise(
        error, "Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause.");
}
