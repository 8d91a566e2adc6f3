#include "profile/system.h"

#include <string.h>

#include "base/strings.h"

static bool is_python_runtime(const struct module *module)
{
    static const char *const names[] = {"python3", "libpython3", NULL};
    return string_starts_with_any(module->name, names) || strstr(module->path, "/lib-dynload/");
}

static bool is_python_library(const char *file)
{
    return string_starts_with(file, "<frozen ") ||
           ((strstr(file, "/lib/python3") || strstr(file, "/lib64/python3")) &&
            !strstr(file, "-packages/"));
}

static bool is_node_runtime(const struct module *module)
{
    static const char *const names[] = {"libnode.so", "libuv.so", NULL};
    return strcmp(module->name, "node") == 0 || strcmp(module->name, "nodejs") == 0 ||
           string_starts_with_any(module->name, names);
}

/* V8's stubs and Node's modules. A regular expression's code is charged to the function that ran
 * it. */
static bool is_generated_runtime(const struct function *function)
{
    static const char *const files[] = {"node:", "internal/", NULL};
    static const char *const stubs[] = {
        "Builtin:", "BytecodeHandler:", "Handler:", "Stub:", "RegExp", NULL};
    return *function->file ? string_starts_with_any(function->file, files)
                           : string_starts_with_any(function->name, stubs);
}

bool system_is_interpreter(const struct module *module)
{
    return is_python_runtime(module) || is_node_runtime(module);
}

bool system_owns_module(const struct module *module)
{
    static const char *const libraries[] = {
        "libc.so",      "libc-2.",  "libm.so",     "libm-2.",    "libmvec.so",
        "libpthread",   "libdl.so", "librt.so",    "libresolv",  "libnss_",
        "libstdc++",    "libc++",   "libgcc_s.so", "libgomp.so", "libomp.so",
        "libatomic.so", "libstd-",  "ld-linux",    NULL};
    if (system_is_interpreter(module))
        return true;
    if (module->flags & WIRE_MODULE_PROGRAM)
        return false;
    return module->flags & (WIRE_MODULE_VDSO | WIRE_MODULE_LOADER | WIRE_MODULE_ALLOCATOR) ||
           string_starts_with_any(module->name, libraries);
}

static bool is_system_file(const char *file)
{
    static const char *const folders[] = {"/usr/include/",
                                          "/usr/lib/gcc/",
                                          "/usr/lib/llvm",
                                          "/rustc/",
                                          "/rust/deps/",
                                          "/usr/src/rustc-",
                                          NULL};
    return string_starts_with_any(file, folders) || strstr(file, "/include/c++/") ||
           strstr(file, "/lib/rustlib/");
}

static bool is_system_name(const char *name)
{
    static const char *const prefixes[] = {
        "std::",   "__gnu_cxx::", "__cxxabiv1::", "operator new", "operator delete",
        "__rust_", "__rustc::",   "__rdl_",       "__libc_",      "__cxa_",
        NULL};
    static const char *const of_go[] = {"runtime.", "runtime/", "internal/", "syscall.",
                                        "_cgo_",    "x_cgo_",   NULL};
    return strcmp(name, "_start") == 0 || string_starts_with_any(name, prefixes) ||
           string_starts_with_any(name, of_go);
}

bool system_owns_function(const struct function *function, const struct module *module)
{
    /* C++ programs have namespaces of these names too, so they count only when no file is known. */
    static const char *const rust_crates[] = {
        "core::", "alloc::", "hashbrown::", "<core::", "<alloc::", "<std::", NULL};
    if (function->kind == FUNCTION_LABEL || function->kind == FUNCTION_GROUP)
        return false;
    if (function->language == LANGUAGE_PYTHON)
        return is_python_library(function->file);
    if (function->language == LANGUAGE_JIT)
        return is_generated_runtime(function);
    return system_owns_module(module) || is_system_file(function->file) ||
           is_system_name(function->name) || string_ends_with(function->name, "@plt") ||
           (!*function->file && string_starts_with_any(function->name, rust_crates));
}

bool system_owns_path(const char *path)
{
    static const char *const folders[] = {"/usr/bin/",   "/usr/sbin/", "/usr/lib",
                                          "/usr/share/", "/bin/",      "/sbin/",
                                          "/lib/",       "/lib64/",    NULL};
    return string_starts_with_any(path, folders);
}

enum wire_runtime system_runtime_of(const struct module *module)
{
    static const struct {
        const char *prefix;
        enum wire_runtime runtime;
    } libraries[] = {{"libnode.so", WIRE_RUNTIME_V8},
                     {"libv8.so", WIRE_RUNTIME_V8},
                     {"libjvm.so", WIRE_RUNTIME_JVM},
                     {"libphp", WIRE_RUNTIME_PHP},
                     {"libruby", WIRE_RUNTIME_RUBY}};
    for (size_t i = 0; i < LENGTH_OF(libraries); i++) {
        if (string_starts_with(module->name, libraries[i].prefix))
            return libraries[i].runtime;
    }
    return module->flags & WIRE_MODULE_GO ? WIRE_RUNTIME_GO : WIRE_RUNTIME_NONE;
}
