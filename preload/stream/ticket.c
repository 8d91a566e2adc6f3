#include "stream/ticket.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "stream/helper_thread.h"
#include "stream/outputs.h"

enum { STALLED_US = 50 * US_PER_MS, STARVED_US = US_PER_SECOND };

uint32_t ticket_take(struct tickets *tickets)
{
    return atomic_fetch_add(&tickets->taken, 1) + 1;
}

void ticket_wait(struct tickets *tickets, uint32_t ticket, bool (*is_worth_waiting)(void))
{
    uint64_t began_us = clock_now_us();
    for (uint32_t served;
         helper_thread_id() && (int32_t)((served = atomic_load(&tickets->served)) - ticket) < 0;) {
        if (is_worth_waiting && is_worth_waiting())
            began_us = clock_now_us();
        uint64_t waited_us = clock_now_us() - began_us;
        if (waited_us >= (outputs_may_be_stalled() ? STALLED_US : STARVED_US)) {
            message_debug("gave up waiting for a flush");
            break;
        }
        sys_futex_wait(&tickets->served, served, STALLED_US - waited_us % STALLED_US);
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
