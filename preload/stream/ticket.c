#include "stream/ticket.h"

#include <string.h>

#include "base/clock.h"
#include "base/compiler.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/task_path.h"
#include "base/text.h"
#include "stream/helper_thread.h"
#include "stream/outputs.h"

enum { STALLED_US = 50 * US_PER_MS, STARVED_US = US_PER_SECOND, LINE_BYTES = 64 };

uint32_t ticket_take(struct tickets *tickets)
{
    return atomic_fetch_add(&tickets->taken, 1) + 1;
}

/* The state follows the name, which is in brackets. */
static bool helper_is_runnable(void)
{
    char line[LINE_BYTES];
    struct task_path path = task_path_of(helper_thread_id(), "stat");
    sys_read_text(path.text, line, sizeof line);
    const char *name_end = strrchr(line, ')');
    return name_end && text_starts_with(name_end, ") R");
}

void ticket_wait(struct tickets *tickets, uint32_t ticket, bool (*is_worth_waiting)(void))
{
    uint64_t began_us = clock_now_us();
    for (uint32_t served;
         helper_thread_id() && (int32_t)((served = atomic_load(&tickets->served)) - ticket) < 0;) {
        if (is_worth_waiting && is_worth_waiting())
            began_us = clock_now_us();
        uint64_t call_us = outputs_call_began_us();
        uint64_t now_us = clock_now_us();
        uint64_t stalled_us = call_us ? GREATER(call_us, began_us) + STALLED_US : UINT64_MAX;
        if (now_us >= began_us + STARVED_US || (now_us >= stalled_us && !helper_is_runnable())) {
            message_debug("gave up waiting for a flush");
            break;
        }
        sys_futex_wait(&tickets->served, served, LESSER(stalled_us - now_us, STALLED_US));
    }
}

uint32_t ticket_due(struct tickets *tickets)
{
    uint32_t taken = atomic_load(&tickets->taken);
    return taken == atomic_load(&tickets->served) ? 0 : taken;
}

void ticket_serve(struct tickets *tickets, uint32_t ticket)
{
    atomic_store(&tickets->served, ticket);
    sys_futex_wake(&tickets->served);
}
