/* The blocks that the system's libraries keep for themselves. */
#include "analysis/suppressions.h"
#include "base/strings.h"
#include "profile/system.h"
#include "wire/wire.h"

#include <string.h>

/* Parts of names, which hold for exported functions and for those that debug symbols add. */
static bool keeps_own_blocks(const char *name)
{
    static const char *const parts[] = {
        "_doallocate", "_IO_doallocbuf", "locale",     "_nl_",      "gettext",   "textdomain",
        "gconv",       "dlopen",         "dlmopen",    "dlerror",   "dlsym",     "_dl_",
        "nss_",        "getpw",          "getgr",      "gethostby", "getservby", "getprotoby",
        "resolv_conf", "res_init",       "tzset",      "tzfile",    "tz_conv",   "localtime",
        "gmtime",      "mktime",         "strftime",   "atexit",    "exitfn",    "pthread_",
        "strerror",    "setenv",         "to_environ", "eh_alloc",  "ios_base::"};
    for (size_t i = 0; i < LENGTH_OF(parts); i++) {
        if (strstr(name, parts[i]))
            return true;
    }
    return false;
}

bool suppressions_is_built_in(const struct code *code, uint32_t stack)
{
    bool is_unnamed_libc = false;
    for (; stack; stack = code->stacks.items[stack].parent) {
        const struct location *location = code_innermost(code, stack);
        const struct module *module = &code->modules.items[location->module];
        if (!system_owns_module(module) || !location->frame_count)
            break;
        const struct function *function = code_function_at(code, location);
        if (module->flags & WIRE_MODULE_LOADER ||
            (function->kind == FUNCTION_NAMED && keeps_own_blocks(function->name)))
            return true;
        is_unnamed_libc =
            function->kind == FUNCTION_UNNAMED && string_starts_with(module->name, "libc.so");
    }
    /* localtime() and its like jump to an internal function, and leave no exported name. */
    return is_unnamed_libc;
}

/* CPython makes its locks anew, since a thread that is gone may have held the old ones. */
bool suppressions_is_dropped_at_fork(const struct code *code, uint32_t stack)
{
    for (; stack; stack = code->stacks.items[stack].parent) {
        const struct location *location = code_innermost(code, stack);
        if (!location->frame_count || !system_owns_module(&code->modules.items[location->module]))
            return false;
        if (strcmp(code_function_at(code, location)->name, "PyThread_allocate_lock") == 0)
            return true;
    }
    return false;
}
