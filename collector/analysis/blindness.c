#include "analysis/blindness.h"

#include "analysis/warnings.h"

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
        return warning_because(
            "foreign-program",
            "Nothing was profiled: the program is not built for x86-64 and glibc.",
            "Profile a build that is.");
    if (losses->cut_bytes || losses->gaps || losses->missed_chunks)
        return warning_because("no-data",
                               "The recording is cut or damaged before its first samples.",
                               "Copy it again, or record again.");
    return warning_because(
        "no-data",
        "Nothing was profiled: the shim stepped aside, as it does for a sanitizer, or "
        "was in standby, or was passed over by --session-rate, or could not reach prof.",
        "Ask `prof doctor COMMAND`, or record again with --debug.");
}

static struct warning explain_turned_off(const struct profile *profile, const struct type *type)
{
    if (type_is_sampled(type, profile))
        return (struct warning){0};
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

struct warning blindness_to_type(const struct profile *profile, enum type_id type)
{
    static const enum wire_note blinding_notes[] = {WIRE_NOTE_ALLOCATOR_IN_PROGRAM,
                                                    WIRE_NOTE_SIZE_LIMIT,
                                                    WIRE_NOTE_DISK_FULL,
                                                    WIRE_NOTE_SECCOMP,
                                                    WIRE_NOTE_PRIVILEGES,
                                                    WIRE_NOTE_NAMESPACE};
    for (size_t i = 0; i < LENGTH_OF(blinding_notes); i++) {
        enum wire_note note = blinding_notes[i];
        bool applies = note != WIRE_NOTE_ALLOCATOR_IN_PROGRAM || !type_table[type].sample_kinds;
        if (profile->losses.notes[note] && applies)
            return warning_for_note(profile, note);
    }
    if (profile->processes.count == 1)
        return explain_no_process(profile);
    struct warning closed = explain_gates(profile);
    return closed.code ? closed : explain_turned_off(profile, &type_table[type]);
}

static struct warning explain_no_scan(const struct process *process, size_t count)
{
    static const char ask[] =
        "Run `prof leaks -- COMMAND`, or `prof leaks --pid PID` while it runs.";
    static const struct {
        const char *why;
        const char *next_step;
    } outcomes[] = {
        [WIRE_SCAN_DONE] = {"no scan was made", ask},
        [WIRE_SCAN_TOO_SLOW] = {"a scan would have held up its exit", ask},
        [WIRE_SCAN_UNREADABLE] =
            {"the kernel would not let its memory be read",
             "Run it with /proc mounted, and with no change of user or sandbox."},
        [WIRE_SCAN_NO_MEMORY] = {"there was no memory for a scan",
                                 "Raise `ulimit -v`, or sample fewer blocks, as with --heap 512k."},
        [WIRE_SCAN_NO_HEAP] = {"its heap was not being sampled",
                               "Start it without --heap off (PROF_HEAP)."},
    };
    size_t outcome = process->scan_outcome < LENGTH_OF(outcomes) ? process->scan_outcome : 0;
    const char *why = outcomes[outcome].why;
    const char *next_step = outcomes[outcome].next_step;
    if (!outcome && (process->ending == PROCESS_KILLED || process->ending == PROCESS_DIED ||
                     process->ending == PROCESS_OUT_OF_MEMORY)) {
        why = "it died before a scan";
        next_step = "Let it exit by itself, or run `prof leaks --pid PID` while it runs.";
    }
    struct text cause = {0};
    text_format(&cause, "Lost blocks were not looked for in \"%s\"", process->name);
    if (count > 1)
        text_format(&cause, " and %zu other process%s", count - 1, count > 2 ? "es" : "");
    text_format(&cause, ": %s.", why);
    return warning_make("not-scanned", 1U << TYPE_LOST, text_take(&cause), next_step);
}

struct warning blindness_to_leaks(const struct profile *profile, size_t judged_count,
                                  const struct process *unscanned, size_t unscanned_count)
{
    struct warning blindness = blindness_to_type(profile, TYPE_LOST);
    if (blindness.code || (judged_count && !unscanned))
        return blindness;
    if (unscanned)
        return explain_no_scan(unscanned, unscanned_count);
    return warning_because("no-match",
                           "No process has a heap to judge: each was filtered out, or went on "
                           "to run a program that was not profiled.",
                           "Drop any filters, and keep LD_PRELOAD and the PROF_ variables set.");
}
