#include "doctor/checkup.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "base/text.h"

__attribute__((format(printf, 1, 0))) static char *format_clean(const char *format,
                                                                va_list arguments)
{
    char *raw = memory_format_list(format, arguments);
    char *clean = string_cleaned(raw);
    free(raw);
    return clean;
}

void checkup_add(struct checkup *checkup, enum check_level level, const char *code,
                 const char *cause_format, ...)
{
    va_list arguments;
    va_start(arguments, cause_format);
    array_push(&checkup->checks, (struct check){.level = level,
                                                .code = code,
                                                .cause = format_clean(cause_format, arguments),
                                                .next_step = memory_copy_string("")});
    va_end(arguments);
}

void checkup_advise(struct checkup *checkup, const char *format, ...)
{
    struct check *check = array_last(&checkup->checks);
    va_list arguments;
    va_start(arguments, format);
    free(check->next_step);
    check->next_step = format_clean(format, arguments);
    va_end(arguments);
}

void checkup_add_error(struct checkup *checkup, const char *code, const struct error *error)
{
    checkup_add(checkup, CHECK_PROBLEM, code, "%s%s", error->cause,
                string_ends_with(error->cause, ":") ? "" : ".");
    checkup_advise(checkup, "%s", error->next_step);
}

size_t checkup_count(const struct checkup *checkup, enum check_level level)
{
    size_t count = 0;
    for (size_t i = 0; i < checkup->checks.count; i++)
        count += checkup->checks.items[i].level == level;
    return count;
}

void checkup_free(struct checkup *checkup)
{
    for (size_t i = 0; i < checkup->checks.count; i++) {
        free(checkup->checks.items[i].cause);
        free(checkup->checks.items[i].next_step);
    }
    array_free(&checkup->checks);
    shelf_free(checkup->search.shelf);
}
