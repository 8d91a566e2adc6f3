/* Making, freeing and stepping through warnings. The warnings_*.c files say what they are. */
#include "analysis/warnings.h"

#include <string.h>

#include "base/memory.h"

struct warning warning_make(const char *code, uint32_t types, char *cause, const char *next_step)
{
    return (struct warning){code, cause, memory_copy_string(next_step), types};
}

void warning_free(struct warning *warning)
{
    free(warning->cause);
    free(warning->next_step);
}

void warnings_add(struct findings *findings, const char *code, uint32_t types, char *cause,
                  const char *next_step)
{
    array_push(&findings->warnings, warning_make(code, types, cause, next_step));
}

static const struct warning *warning_at(const struct findings *findings, size_t index)
{
    return index < TYPE_COUNT ? &findings->types[index].empty
                              : &findings->warnings.items[index - TYPE_COUNT];
}

const struct warning *findings_next_warning(const struct findings *findings, uint32_t types,
                                            size_t *next)
{
    while (*next < TYPE_COUNT + findings->warnings.count) {
        size_t index = (*next)++;
        const struct warning *warning = warning_at(findings, index);
        bool is_wanted = warning->types & types;
        for (size_t i = 0; is_wanted && i < index; i++) {
            const struct warning *earlier = warning_at(findings, i);
            is_wanted = !(earlier->types & types) || strcmp(earlier->cause, warning->cause) != 0;
        }
        if (is_wanted)
            return warning;
    }
    return NULL;
}
