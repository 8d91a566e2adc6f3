#include "hooks/runtime.h"

#include "base/target.h"
#include "hooks/image.h"
#include "unwind/module.h"

/* By what they export, since a runtime that is embedded or bundled can have any file name. */
static bool search_image(const struct image *image, void *context)
{
    static const struct {
        const char *function;
        enum wire_runtime runtime;
    } signs[] = {{"_ZN2v82V810GetVersionEv", WIRE_RUNTIME_V8},
                 {"JLI_Launch", WIRE_RUNTIME_JVM},
                 {"JNI_CreateJavaVM", WIRE_RUNTIME_JVM},
                 {"zend_mm_startup", WIRE_RUNTIME_PHP},
                 {"ruby_init", WIRE_RUNTIME_RUBY},
                 {"enif_alloc", WIRE_RUNTIME_ERLANG}};
    (void)context;
    for (size_t i = 0; i < LENGTH_OF(signs); i++) {
        if (image_function(image, signs[i].function))
            target.runtime = signs[i].runtime;
    }
    return !target.runtime;
}

void runtime_find(void)
{
    images_walk(search_image, NULL);
    for (uint32_t id = 1; !target.runtime && module_by_id(id); id++) {
        if (module_by_id(id)->flags & WIRE_MODULE_GO)
            target.runtime = WIRE_RUNTIME_GO;
    }
}
