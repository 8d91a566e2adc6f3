/* Why a recording could not have seen a type, whatever the program did. */
#include "coverage/audit.h"

static struct warning explain_foreign(void)
{
    return warning_because("foreign-program",
                           "Nothing was profiled: the program is not built for x86-64 and glibc.",
                           "Profile a build that is.");
}

static struct warning explain_no_process(const struct profile *profile)
{
    const struct losses *losses = &profile->losses;
    if (profile->launch.obstacle == OBSTACLE_STATIC)
        return warning_because(
            "static-program",
            "Nothing was profiled: the program is statically linked, so no library can "
            "be preloaded into it.",
            "Link it dynamically: drop -static, or for Go set CGO_ENABLED=1 and "
            "-linkmode=external. Or use Go's own runtime/pprof: `prof view` reads it.");
    if (profile->launch.obstacle == OBSTACLE_SETUID)
        return warning_because(
            "setuid-program",
            "Nothing was profiled: the program is setuid, setgid or has capabilities, "
            "so the loader ignores LD_PRELOAD.",
            "Profile a plain copy of it, as a user who has the rights that it needs.");
    if (profile->launch.obstacle == OBSTACLE_FOREIGN)
        return explain_foreign();
    if (losses->cut_bytes || losses->gaps || losses->missed_chunks)
        return warning_because("no-data",
                               "The recording is cut or damaged before its first samples.",
                               "Copy it again, or record again.");
    if (profile->is_from_store)
        return warning_because("no-data", "The store holds nothing for those labels and times.",
                               "Choose another range, or drop a label.");
    return warning_because("no-data", "Nothing was profiled: no process sent any data.",
                           "Ask `prof doctor COMMAND`, or record again with --debug.");
}

static struct warning explain_turned_off(const struct profile *profile, const struct type *type)
{
    if (type_is_sampled(type, profile))
        return (struct warning){0};
    /* Such a program writes a stream that only names it. */
    if (profile->processes.count == 2 && profile->processes.items[1].obstacle == OBSTACLE_FOREIGN)
        return explain_foreign();
    if (type->sample_kinds == SAMPLE_CPU)
        return warning_because("turned-off", "CPU sampling was turned off.",
                               "Record again without --cpu-hz 0 (PROF_CPU_HZ).");
    if (type->sample_kinds)
        return warning_because("turned-off", "Wall sampling was turned off.",
                               "Record again without --wall-hz 0 (PROF_WALL_HZ).");
    return warning_because("turned-off", "Heap sampling was turned off.",
                           "Record again without --heap off (PROF_HEAP).");
}

static struct warning explain_gates(const struct profile *profile)
{
    uint32_t gates = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->has_opened_gate && !(process->gates & WIRE_GATE_SPANS))
            return (struct warning){0};
        gates |= process->gates;
    }
    for (size_t i = 1; i < profile->contexts.count; i++)
        gates = profile->contexts.items[i].has_span ? 0 : gates;
    if (gates & WIRE_GATE_SPANS)
        return warning_because(
            "never-started",
            "Only spans were to be sampled, and no span was ever started, or none "
            "lasted until a sample.",
            "Call prof_span_begin() from prof.h, or drop --mode spans (PROF_MODE).");
    if (gates & WIRE_GATE_MANUAL)
        return warning_because(
            "never-started", "Sampling was never started: in manual mode it waits for the program.",
            "Call prof_start() from prof.h, send the --toggle-signal, or drop --mode "
            "manual (PROF_MODE).");
    if (gates & WIRE_GATE_DELAYED)
        return warning_because("never-started",
                               "Sampling was never started: the run ended before its delay did.",
                               "Shorten --delay (PROF_DELAY).");
    return (struct warning){0};
}

static struct warning explain(const struct profile *profile, enum type_id type)
{
    if (profile->processes.count == 1)
        return explain_no_process(profile);
    struct warning closed = explain_gates(profile);
    return closed.code ? closed : explain_turned_off(profile, &type_table[type]);
}

struct warning coverage_explain_blindness(const struct profile *profile, enum type_id type)
{
    struct warning note = notes_explain_empty(profile, type);
    return note.code ? note : explain(profile, type);
}

/* A report gives these as the reason for an empty type, so they need no warning besides. */
void audit_blindness(struct audit *audit)
{
    static const struct {
        enum type_id type;
        uint32_t like_it;
    } samplers[] = {{TYPE_CPU, ON_CPU}, {TYPE_WALL, ON_WAITS}, {TYPE_ALLOC, ON_HEAP | ON_MAPPED}};
    for (size_t i = 0; i < LENGTH_OF(samplers); i++) {
        if (audit->scope->totals[samplers[i].type])
            continue;
        struct warning warning = explain(audit->profile, samplers[i].type);
        if (!warning.code)
            continue;
        warning.types = samplers[i].like_it;
        struct unseen *part = audit_add(audit, warning, warning.types);
        part->is_quiet = part->is_unbounded = true;
    }
}
