#include "coverage/warning.h"

#include "base/memory.h"

#include <stdlib.h>

struct warning warning_make(const char *code, uint32_t types, char *cause, const char *next_step)
{
    return (struct warning){code, cause, memory_copy_string(next_step), types};
}

struct warning warning_copy(const struct warning *warning)
{
    return warning_make(warning->code, warning->types, memory_copy_string(warning->cause),
                        warning->next_step);
}

void warning_free(struct warning *warning)
{
    free(warning->cause);
    free(warning->next_step);
}

struct warning warning_because(const char *code, const char *cause, const char *next_step)
{
    return warning_make(code, 0, memory_copy_string(cause), next_step);
}
