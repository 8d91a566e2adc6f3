/* What a scan that was done still cannot say: whether blocks that point to each other are lost, and
 * whether a running thread has a pointer in a register. */
#include "base/memory.h"
#include "coverage/audit.h"

/* A service commonly has a few small blocks that only a register points to. */
enum { NOTABLE_DOUBT_BYTES = 1 << 20 };

static void add_lack(struct audit *audit, struct warning warning, size_t process_count)
{
    struct unseen *part = audit_add(audit, warning, 1U << TYPE_LOST);
    part->process_count = process_count;
    part->is_quiet = part->is_unbounded = true;
}

static void add_untraced(struct audit *audit)
{
    const struct coverage_scope *scope = audit->scope;
    const struct scan *scan = &scope->untraced->scan;
    struct text cause = {0};
    text_add(&cause, "Reachability is unknown in ");
    audit_name_processes(&cause, scope->untraced, scope->untraced_count);
    text_format(&cause, ": %s, so a lost cycle or list would not show as lost.",
                scan->is_at_exit ? "the scan at exit did not trace through unsampled blocks"
                                 : "its allocator's unsampled blocks could not all be traced");
    add_lack(audit,
             warning_make("not-traced", 1U << TYPE_LOST, text_take(&cause),
                          scan->is_at_exit ? "Run `prof leaks -- COMMAND`, without --heap."
                                           : "Start it with PROF_HEAP=exact."),
             scope->untraced_count);
}

void audit_reachability(struct audit *audit)
{
    if (audit->scope->untraced)
        add_untraced(audit);
    if (audit->scope->doubtful_bytes < NOTABLE_DOUBT_BYTES)
        return;
    char *cause = memory_format("Nothing in memory leads to %s of old blocks, but a running thread "
                                "may have the pointer in a register.",
                                units_size(audit->scope->doubtful_bytes).text);
    add_lack(audit,
             warning_make("maybe-lost", 1U << TYPE_LOST, cause,
                          "Let it exit under `prof leaks`, which reads registers too."),
             0);
}
