/* How much more a table may grow before the helper reclaims the entries that nothing uses.
 * Any thread spends a quota, even in a signal handler. Only the helper renews one. */
#ifndef PROF_BASE_QUOTA_H
#define PROF_BASE_QUOTA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

struct quota {
    _Atomic int64_t spent;
    _Atomic int64_t allowed;
    int64_t least_allowed;
    int64_t capacity;
};

#define QUOTA(least, most)                                                                         \
    {                                                                                              \
        .allowed = (least), .least_allowed = (least), .capacity = (most)                           \
    }

enum quota_alarm { QUOTA_QUIET, QUOTA_RAISED, QUOTA_PASSED_ON };

extern PROF_HIDDEN _Atomic enum quota_alarm quota_alarm;

/* An entry for which there was no room counts too. */
void quota_spend(struct quota *quota, int64_t amount);

/* `kept` is what the table still holds after reclaiming. */
void quota_renew(struct quota *quota, int64_t kept);

/* True once after a quota has run out: the caller is to wake the helper. */
PROF_INLINE bool quota_take_alarm(void)
{
    enum quota_alarm raised = QUOTA_RAISED;
    return unlikely(atomic_load_explicit(&quota_alarm, memory_order_relaxed) == raised) &&
           atomic_compare_exchange_strong(&quota_alarm, &raised, QUOTA_PASSED_ON);
}

#endif
