/* The native memory of a runtime's own, which says nothing about an add-on that is under test. */
#include <string.h>

#include "analysis/suppressions.h"
#include "base/strings.h"
#include "profile/system.h"

static bool is_runtime(const struct module *module)
{
    static const char *const programs[] = {"node", "java", "php", "ruby", "beam", NULL};
    static const char *const of_java[] = {"libjli.so", "libjava.so", "libjimage.so", "libzip.so",
                                          "libnio.so", "libnet.so",  "libverify.so", NULL};
    enum wire_runtime runtime = system_runtime_of(module);
    /* A Go program's own C code is in the same file as its runtime. */
    if (runtime)
        return runtime != WIRE_RUNTIME_GO;
    return string_starts_with_any(module->name,
                                  module->flags & WIRE_MODULE_PROGRAM ? programs : of_java);
}

/* An add-on that is installed among the system's files may still be the one under test. It is not
 * named like a library, except for Java. */
static bool is_add_on(const struct module *module)
{
    bool is_system_library = system_owns_path(module->path) &&
                             string_starts_with(module->name, "lib") &&
                             !strstr(module->path, "/jni/");
    return *module->path && !(module->flags & WIRE_MODULE_GENERATED) && !is_system_library &&
           !is_runtime(module) && !system_owns_module(module);
}

static const char *name_at(const struct code *code, const struct location *location)
{
    return location->frame_count ? code_function_at(code, location)->name : "";
}

/* What Ruby's API makes, such as a class, belongs to the VM, which abandons it at exit. Its hash
 * tables and plain allocations are the caller's to free. */
static bool allocates_for_ruby(const char *name)
{
    return string_starts_with(name, "rb_") && !string_starts_with(name, "rb_st_") &&
           !strstr(name, "alloc");
}

bool suppressions_is_of_runtime(const struct code *code, uint32_t stack)
{
    /* Go maps its heap through this function, whose callers are the program's. */
    if (stack && strcmp(name_at(code, code_innermost(code, stack)), "x_cgo_mmap") == 0)
        return true;
    bool has_runtime = false;
    bool is_for_ruby = false;
    for (; stack; stack = code->stacks.items[stack].parent) {
        const struct location *location = code_innermost(code, stack);
        const struct module *module = &code->modules.items[location->module];
        if (is_add_on(module))
            return is_for_ruby;
        has_runtime |= is_runtime(module);
        is_for_ruby |= is_runtime(module) && allocates_for_ruby(name_at(code, location));
    }
    return has_runtime;
}
