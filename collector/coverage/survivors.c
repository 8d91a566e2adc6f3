/* The processes that were still running when a launched command ended, such as daemons. */
#include "base/memory.h"
#include "coverage/audit.h"

static bool selects_one(const struct audit *audit)
{
    const struct profile *profile = audit->profile;
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (audit->scope->keeps_process[i] &&
            profile->processes.items[i].ending == PROCESS_DETACHED)
            return audit->scope->to_us >= profile->launch.end_us;
    }
    return audit_is_of_all(audit);
}

void audit_survivors(struct audit *audit)
{
    const struct launch *launch = &audit->profile->launch;
    if (!launch->survivor_count || !selects_one(audit))
        return;
    uint32_t others = launch->survivor_count - 1;
    struct text cause = {0};
    text_format(&cause, "\"%s\" (%u)", launch->survivor_name, launch->survivor_pid);
    if (others)
        text_format(&cause, " and %u other process%s", others, others > 1 ? "es" : "");
    text_add(&cause, " outlived the command, and nothing after its end is recorded.");
    char *next_step = memory_format("Go on with `prof attach %u`, or keep it in the foreground.",
                                    launch->survivor_pid);
    struct warning warning = warning_make("outlived", ON_ALL, text_take(&cause), next_step);
    struct unseen *part = audit_add(audit, warning, ON_ALL);
    part->process_count = launch->survivor_count;
    part->is_elsewhere = part->is_unbounded = true;
    free(next_step);
}
