#include "analysis/idle_stacks.h"

#include <string.h>

#include "analysis/frame_walk.h"
#include "base/strings.h"
#include "profile/package.h"
#include "wire/wire.h"

/* A native worker's loop may call a function to take its next job. In a script that function is
 * the standard library's. Anything deeper is a job, and its waits are findings. */
enum { NATIVE_LOOP_FRAMES = 2, SCRIPT_LOOP_FRAMES = 1 };

static bool takes_lock(const char *name)
{
    static const char *const parts[] = {
        "mutex_lock",           "mutex_timedlock", "mutex_clocklock", "rwlock",
        "lll_lock_wait",        "lock_contended",  "RawMutex",        "Mutex::lock",
        "ObjectMonitor::enter", "runtime.lock",    "take_gil",        "PyEval_AcquireThread",
        "PyEval_RestoreThread"};
    for (size_t i = 0; i < LENGTH_OF(parts); i++) {
        if (strcasestr(name, parts[i]))
            return true;
    }
    return false;
}

static bool awaits_condition(const char *name)
{
    return strstr(name, "pthread_cond_") || strstr(name, "sem_wait") ||
           strstr(name, "sem_timedwait") || strstr(name, "Condvar::wait") ||
           (strstr(name, "std::sync::mp") && strstr(name, "::recv"));
}

/* Where Go's scheduler, Python's executor and Java's park a thread that has nothing to do. */
static bool is_parking_place(const struct function *function, bool is_innermost_script)
{
    static const char *const of_go[] = {"runtime.notesleep", "runtime.notetsleep", "runtime.sysmon",
                                        NULL};
    if (function->language == LANGUAGE_PYTHON)
        return is_innermost_script && strcmp(function->name, "_worker") == 0 &&
               string_ends_with(function->file, "/concurrent/futures/thread.py");
    return string_starts_with_any(function->name, of_go) ||
           (strstr(function->name, "ThreadPoolExecutor") && strstr(function->name, "getTask"));
}

static bool is_of_library(const struct code *code, const struct function *function)
{
    uint32_t flags = code->modules.items[function->module].flags;
    return function->language == LANGUAGE_NATIVE &&
           (package_holds(code, function) ||
            (function->module && !*function->file &&
             !(flags & (WIRE_MODULE_PROGRAM | WIRE_MODULE_GENERATED))));
}

enum stack_wait idle_stack_judge(const struct code *code, uint32_t stack)
{
    bool has_script = false;
    bool awaits_work = false;
    int own_frames = 0;
    /* The first frame is the wait's own label. */
    struct walk walk = walk_out(code, walk_from(code, stack));
    if (!walk.frame)
        return STACK_WAIT_UNCLEAR;
    for (; walk.frame; walk = walk_out(code, walk)) {
        const struct function *function = walk_function(code, walk);
        bool is_script = function->language != LANGUAGE_NATIVE;
        if (!has_script && !own_frames && takes_lock(function->name))
            return STACK_WAIT_CONTENDED;
        if (is_parking_place(function, !has_script))
            return STACK_WAIT_PARKED;
        /* Callers that are cut off, or have no name, may be the user's. */
        if (function->kind == FUNCTION_LABEL)
            return STACK_WAIT_UNCLEAR;
        /* A script's wait on a bare condition is for the interpreter's lock. */
        if (is_script && !has_script)
            awaits_work = false;
        has_script |= is_script;
        if (!own_frames)
            awaits_work |= has_script ? strcmp(function->name, "Queue.get") == 0
                                      : awaits_condition(function->name);
        own_frames += !function->is_system && !is_of_library(code, function);
    }
    if (!has_script && !own_frames)
        return STACK_WAIT_IN_RUNTIME;
    bool is_in_loop = own_frames <= (has_script ? SCRIPT_LOOP_FRAMES : NATIVE_LOOP_FRAMES);
    return awaits_work && is_in_loop ? STACK_WAIT_IN_LOOP : STACK_WAIT_UNCLEAR;
}
