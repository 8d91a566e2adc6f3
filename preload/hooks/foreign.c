#include "hooks/foreign.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "base/sys.h"
#include "base/target.h"
#include "sample/children.h"
#include "sample/cpu.h"
#include "sample/heap.h"
#include "stream/definitions.h"
#include "stream/session.h"

/* Through a pointer, or the compiler would take the function to exist. */
bool foreign_libc_is_loaded(void)
{
    __typeof__(_dl_find_object) *volatile only_glibcs = _dl_find_object;
    return !only_glibcs;
}

/* It is the stream of a process that goes on to a program with no shim. */
void foreign_announce(void)
{
    if (!(target.file_path || target.settings.collector) ||
        target.settings.mode == SETTINGS_MODE_STANDBY || !cpu_init() || !children_init() ||
        !definitions_init() || !heap_init(WIRE_HEAP_OFF, 0))
        return;
    char *arguments[CHILDREN_MAX_WORDS] = {0};
    for (size_t i = 0, at = 0; i < LENGTH_OF(arguments) && at < target.arguments_bytes; i++) {
        arguments[i] = (char *)target.arguments + at;
        at += strlen(arguments[i]) + 1;
    }
    uint64_t mask = sys_block_signals();
    session_prepare();
    session_open();
    children_add(&(struct child_event){WIRE_PROGRAM, target.pid, clock_now_us(),
                                       .flags = WIRE_PROGRAM_FOREIGN},
                 (const char *)getauxval(AT_EXECFN), arguments);
    session_finish(WIRE_END_EXEC, 0);
    session_close();
    session_stop_sampling();
    sys_restore_mask(mask);
}
