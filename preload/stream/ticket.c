#include "stream/ticket.h"

#include <string.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/task_path.h"
#include "base/text.h"
#include "stream/helper_thread.h"

enum {
    CHECK_US = 50 * US_PER_MS,
    STALLED_US = US_PER_SECOND,
    STARVED_US = 10 * US_PER_SECOND,
    LINE_BYTES = 64
};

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
    uint64_t runnable_us = began_us;
    for (uint32_t served;
         helper_thread_id() && (int32_t)((served = atomic_load(&tickets->served)) - ticket) < 0;) {
        uint64_t now_us = clock_now_us();
        if (is_worth_waiting && is_worth_waiting())
            began_us = runnable_us = now_us;
        if (now_us >= runnable_us + CHECK_US && helper_is_runnable())
            runnable_us = now_us;
        if (now_us >= runnable_us + STALLED_US || now_us >= began_us + STARVED_US) {
            message_debug("gave up waiting for a flush");
            break;
        }
        sys_futex_wait(&tickets->served, served, CHECK_US);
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
