#include "hooks/interpreter.h"

#include <string.h>

#include "base/message.h"
#include "base/notes.h"
#include "base/text.h"
#include "hooks/image.h"
#include "hooks/pymalloc.h"
#include "python/layout.h"
#include "unwind/module.h"

enum { VERSION_BYTES = 32, MAJOR_SHIFT = 24, MINOR_SHIFT = 16 };

/* A variable that the program refers to is copied into it, so the first definition counts. */
static void find_variable(const struct image *image, const char *name, struct address_range *found)
{
    if (!found->start)
        *found = image_variable(image, name);
}

struct search {
    struct address_range runtime;
    struct address_range code_type;
    struct address_range text_type;
    struct address_range version;
    uintptr_t function;
    struct image interpreter;
};

static bool search_image(const struct image *image, void *context)
{
    struct search *search = context;
    find_variable(image, "_PyRuntime", &search->runtime);
    find_variable(image, "PyCode_Type", &search->code_type);
    find_variable(image, "PyUnicode_Type", &search->text_type);
    find_variable(image, "Py_Version", &search->version);
    search->function = (uintptr_t)image_function_address(image, "PyEval_EvalCode");
    search->interpreter = *image;
    return !search->function;
}

void interpreter_find(void)
{
    static char version[VERSION_BYTES] = "before 3.11";
    struct search search = {0};
    images_walk(search_image, &search);
    if (!search.function)
        return;
    struct python_symbols symbols = {.runtime = search.runtime,
                                     .code_type = search.code_type.start,
                                     .text_type = search.text_type.start};
    for (uint32_t id = 1; module_by_id(id); id++) {
        if (range_holds(module_by_id(id)->range, search.function))
            symbols.module = module_by_id(id)->range;
    }
    const char *slash = strrchr(module_by_id(1)->path, '/');
    symbols.is_whole_program = slash && text_starts_with(slash + 1, "python");
    if (search.version.start) {
        uint32_t packed = *(const uint32_t *)search.version.start;
        symbols.major_version = (uint8_t)(packed >> MAJOR_SHIFT);
        symbols.minor_version = (uint8_t)(packed >> MINOR_SHIFT);
        text_format(version, sizeof version, "%d.%d", symbols.major_version, symbols.minor_version);
    }
    if (!python_layout_init(symbols))
        notes_add(WIRE_NOTE_UNKNOWN_PYTHON, version);
    /* A later version may have another allocator under the same name. */
    if (python.is_known || !search.version.start)
        pymalloc_watch(&search.interpreter);
    message_debug("the frames of Python %s are %s", version,
                  python.is_known ? "read" : "not known");
}
