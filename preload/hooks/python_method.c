#include "hooks/python_method.h"

#include <string.h>

#include "base/compiler.h"

enum { TAKES_NO_ARGUMENTS = 4 };

/* The start of a PyMethodDef. */
struct definition {
    const char *name;
    python_method *function;
    uint64_t flags;
};

python_method **python_method_find(const struct image *interpreter, const char *name)
{
    struct address_range data = image_variables(interpreter);
    struct address_range constants = image_constants(interpreter);
    size_t name_bytes = strlen(name) + 1;
    for (uintptr_t address = ROUND_UP(data.start, WORD_BYTES);
         address + sizeof(struct definition) <= data.end; address += WORD_BYTES) {
        struct definition *found = (struct definition *)address;
        if (found->flags == TAKES_NO_ARGUMENTS &&
            range_holds_all(constants, (uintptr_t)found->name, name_bytes) &&
            memcmp(found->name, name, name_bytes) == 0 &&
            image_contains(interpreter, (uintptr_t)found->function))
            return &found->function;
    }
    return NULL;
}
