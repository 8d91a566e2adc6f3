#include "base/quota.h"

/* A table that is nearly all in use is looked at again after this part of its capacity. */
enum { CROWDED_PARTS = 16 };

_Atomic enum quota_alarm quota_alarm;

void quota_spend(struct quota *quota, int64_t amount)
{
    enum quota_alarm quiet = QUOTA_QUIET;
    if (atomic_fetch_add(&quota->spent, amount) + amount >= atomic_load(&quota->allowed))
        atomic_compare_exchange_strong(&quota_alarm, &quiet, QUOTA_RAISED);
}

/* A table may double, so the work of reclaiming is in proportion to what was added. Half of the
 * room is held back for what arrives before the helper is done. */
void quota_renew(struct quota *quota, int64_t kept)
{
    int64_t wanted = GREATER(kept, quota->least_allowed);
    int64_t room = GREATER((quota->capacity - kept) / 2, quota->capacity / CROWDED_PARTS);
    atomic_store(&quota->allowed, LESSER(wanted, room));
    atomic_store(&quota->spent, 0);
}
