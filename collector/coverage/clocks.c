/* The CPU time that the kernel counted, less what stacks and the other parts explain. */
#include "base/memory.h"
#include "coverage/audit.h"

/* Starting and ending a process costs CPU time that no shim is there to see. */
enum { USUAL_US_PER_PROCESS = 5 * MILLISECOND_US, NOTABLE_US = 50 * MILLISECOND_US };

static const double notable_unprofiled_share = 0.15;
static const double notable_unsampled_share = 0.2;

/* The command's figure from wait4 has every descendant that was waited for. */
static void add_unprofiled(struct audit *audit)
{
    const struct profile *profile = audit->profile;
    if (profile->processes.count == 1 || !audit_is_of_all(audit))
        return;
    double rest_us = (double)profile->launch.cpu_us;
    double usual_us = NOTABLE_US;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        rest_us -= (double)(process->cpu_us + process->helper_cpu_us);
        usual_us += USUAL_US_PER_PROCESS;
    }
    for (size_t i = 0; i < profile->holes.list.count; i++) {
        const struct hole *hole = &profile->holes.list.items[i];
        rest_us -= hole->cause == HOLE_NEVER_ARRIVED ? (double)hole->cpu_us : 0;
    }
    if (rest_us <= usual_us)
        return;
    struct warning warning = warning_make(
        "unprofiled-cpu", ON_ALL,
        memory_format("The kernel counted another %s of CPU time for the command, which no "
                      "recorded process accounts for.",
                      units_time(rest_us).text),
        "Record again with --debug, to see which processes are profiled.");
    struct unseen *part = audit_add(audit, warning, ON_ALL & ~ON_VERDICTS);
    part->cpu_us = rest_us;
    part->is_elsewhere = true;
    part->is_quiet = audit->file_end != NO_PART ||
                     rest_us <= notable_unprofiled_share * (double)profile->launch.cpu_us;
    part->lacks |= part->is_quiet ? 0 : ON_VERDICTS;
}

static void add_unsampled(struct audit *audit)
{
    double unsampled_us = coverage_shortfall(audit->coverage, TYPE_CPU).unsampled;
    double total_us = (double)audit->scope->totals[TYPE_CPU];
    if (unsampled_us < NOTABLE_US || unsampled_us <= notable_unsampled_share * total_us ||
        audit->profile->imports.types & ON_CPU)
        return;
    char *cause = memory_format("%s of CPU time is " LABEL_UNSAMPLED
                                ": the kernel's clocks counted it, and no sample fell in it.",
                                units_share(unsampled_us, total_us).text);
    audit_add(audit,
              warning_make("unsampled", ON_RUNNING, cause,
                           "Raise --cpu-hz, or see whose it is with `--type cpu --group-by "
                           "process`."),
              0);
}

void audit_clocks(struct audit *audit)
{
    add_unprofiled(audit);
    add_unsampled(audit);
}
