/* What the shim itself says that it dropped, or could not see. */
#include "base/memory.h"
#include "coverage/audit.h"

/* What a drop or a note does to the types that it bears on. */
enum effect {
    EFFECT_NONE,       /* Their totals are whole, or a clock or a hole measures what they lack. */
    EFFECT_DROPS,      /* They lack that many samples. */
    EFFECT_OBSCURES,   /* They lack an unknown amount. */
    EFFECT_BLINDS,     /* The same, and it may be everything. */
    EFFECT_ENDS_FILE,  /* Every stream stops there. */
    EFFECT_STOPS_SHIM, /* One process's stream stops there. */
};

struct advice {
    const char *code;
    uint32_t types;
    const char *cause;
    const char *next_step;
    enum effect effect;
};

/* Each cause follows a count. */
static const struct advice drop_advice[WIRE_DROP_CAUSES] = {
    [WIRE_DROP_CHILDREN] = {"dropped-children", ON_RUNNING,
                            "starts or ends of children were dropped: their last moments, and any "
                            "that were not profiled, are left out.",
                            "Run on a less busy machine.", EFFECT_NONE},
    [WIRE_DROP_RING_FULL] = {"dropped-cpu-samples", ON_RUNNING,
                             "CPU samples were dropped: they came faster than they were collected.",
                             "Lower --cpu-hz, or run on a less busy machine.", EFFECT_NONE},
    [WIRE_DROP_LEDGER_FULL] = {"dropped-allocations", ON_HEAP,
                               "allocations or frees were dropped: they came faster than they "
                               "were collected.",
                               "Sample fewer, as with --heap 512k.", EFFECT_DROPS},
    [WIRE_DROP_LIVE_TABLE_FULL] = {"live-table-full", ON_LIVE,
                                   "sampled blocks are left out of the live heap: its table was "
                                   "full.",
                                   "Sample fewer, as with --heap 512k.", EFFECT_DROPS},
    [WIRE_DROP_STACK_TABLE_FULL] = {"stack-table-full", ON_HEAP,
                                    "allocations have no stack: the table of stacks was full.",
                                    "Sample fewer, as with --heap 512k.", EFFECT_NONE},
    [WIRE_DROP_NO_TIMER] = {"no-timer", ON_RUNNING,
                            "threads have no CPU samples: the kernel refused them a timer.",
                            "Raise the limit on pending signals, with `ulimit -i`.", EFFECT_NONE},
    [WIRE_DROP_NO_MEMORY] = {"shim-out-of-memory", ON_ALL,
                             "threads or libraries were not followed: the shim had no memory for "
                             "them.",
                             "Raise the limit on address space, with `ulimit -v`.", EFFECT_NONE},
    [WIRE_DROP_OUTPUT_STALLED] = {"output-stalled", ON_ALL,
                                  "samples were dropped: the collector or the disk did not take "
                                  "them in time.",
                                  "Record to a faster disk, or lower --cpu-hz.", EFFECT_NONE},
    [WIRE_DROP_LABELS] =
        {"capped-labels", ON_ALL,
         "spans, tags or ids were cut, merged into [other] or left out: they had no name, or were "
         "too long, too deep or too many.",
         "Keep names under 128 bytes, and put what differs for every request in prof_trace().",
         EFFECT_NONE},
    [WIRE_DROP_SPAN_ENDS] =
        {"unbalanced-spans", ON_ALL,
         "calls of prof_span_end() had no open span, so some spans may have ended early.",
         "End each span once, on the thread that began it.", EFFECT_NONE},
    [WIRE_DROP_SCRIPT_FRAMES] = {"dropped-python-frames", ON_ALL,
                                 "stacks lack some Python frames: the interpreter was changing "
                                 "them, or the table of functions was full.",
                                 "A few do no harm. If they are many, record a shorter run.",
                                 EFFECT_NONE},
    [WIRE_DROP_MAPPINGS] = {"dropped-mappings", ON_MAPPED,
                            "changes to mappings were dropped: the shim had no room for them.",
                            "Take mapped sizes as rough, and compare them with /proc/PID/smaps.",
                            EFFECT_DROPS},
};

static const struct advice note_advice[WIRE_NOTES] = {
    [WIRE_NOTE_NO_LIBUNWIND] = {"no-libunwind", ON_ALL,
                                "libunwind was not found, so stacks follow frame pointers and may "
                                "be cut short",
                                "Install libunwind8.", EFFECT_NONE},
    [WIRE_NOTE_ALLOCATOR_IN_PROGRAM] = {"allocator-in-program", ON_HEAP,
                                        "The program has its own malloc built in, so its heap "
                                        "cannot be seen",
                                        "Link the allocator as a shared library, or use libc's.",
                                        EFFECT_BLINDS},
    [WIRE_NOTE_ALLOCATOR_UNHOOKED] = {"allocator-unhooked", ON_HEAP,
                                      "Some of the allocator's entry points cannot be seen, so the "
                                      "heap figures are incomplete",
                                      "Put libprof.so first in LD_PRELOAD, or use libc's malloc.",
                                      EFFECT_OBSCURES},
    [WIRE_NOTE_ALLOCATOR_HIDDEN] = {"allocator-hidden", ON_HEAP,
                                    "An allocator is linked in and not exported, so its blocks "
                                    "cannot be seen",
                                    "Link the allocator as a shared library, or use libc's.",
                                    EFFECT_OBSCURES},
    [WIRE_NOTE_UNKNOWN_PYTHON] =
        {"unknown-python", ON_ALL,
         "Stacks have only native frames, since this version of Python is not known",
         "Run it with CPython 3.11 to 3.14.", EFFECT_NONE},
    [WIRE_NOTE_SIZE_LIMIT] = {"size-limit", ON_ALL,
                              "The recording reached its size limit, and lacks the rest of the run",
                              "Raise --max-size (PROF_MAX_SIZE), and `ulimit -f` if it is set.",
                              EFFECT_ENDS_FILE},
    [WIRE_NOTE_DISK_FULL] = {"disk-full", ON_ALL,
                             "The disk filled up, and the recording lacks the rest of the run",
                             "Free some space, or record to another disk.", EFFECT_ENDS_FILE},
    [WIRE_NOTE_SECCOMP] = {"seccomp", ON_ALL,
                           "The program installed a seccomp filter, so profiling stopped there",
                           "Turn the program's sandbox off while you profile it.",
                           EFFECT_STOPS_SHIM},
    [WIRE_NOTE_PRIVILEGES] = {"privileges", ON_ALL,
                              "The program changed its privileges, so profiling stopped there",
                              "Start it as the user that it changes to.", EFFECT_STOPS_SHIM},
    [WIRE_NOTE_NAMESPACE] = {"namespace", ON_ALL,
                             "The program entered a namespace, so profiling stopped there",
                             "Run `prof record` inside the namespace.", EFFECT_STOPS_SHIM},
};

static struct warning warning_for_note(const struct profile *profile, enum wire_note note)
{
    const struct advice *advice = &note_advice[note];
    const char *detail = profile->losses.notes[note];
    char *cause = *detail ? memory_format("%s (%s).", advice->cause, detail)
                          : memory_format("%s.", advice->cause);
    return warning_make(advice->code, advice->types, cause, advice->next_step);
}

struct warning notes_explain_empty(const struct profile *profile, enum type_id type)
{
    for (enum wire_note note = 0; note < WIRE_NOTES; note++) {
        const struct advice *advice = &note_advice[note];
        if (profile->losses.notes[note] && advice->effect >= EFFECT_BLINDS &&
            advice->types & 1U << type)
            return warning_for_note(profile, note);
    }
    return (struct warning){0};
}

/* Whether only processes that are not judged have sent these notes or drops. */
static bool is_only_of_others(const struct audit *audit, uint32_t notes, uint32_t drops)
{
    bool is_of_others = false;
    for (size_t i = 1; i < audit->profile->processes.count; i++) {
        const struct process *process = &audit->profile->processes.items[i];
        if (!(process->notes & notes) && !(process->drops & drops))
            continue;
        if (audit_judges(audit, i))
            return false;
        is_of_others = true;
    }
    return is_of_others;
}

static void add_note(struct audit *audit, enum wire_note note)
{
    struct warning warning = warning_for_note(audit->profile, note);
    enum effect effect = note_advice[note].effect;
    if (effect == EFFECT_ENDS_FILE) {
        audit_add_file_end(audit, warning);
        audit->coverage->parts.items[audit->file_end].lacks |= ON_VERDICTS;
    } else if (effect == EFFECT_STOPS_SHIM) {
        audit->shim_stop = (int)audit->coverage->parts.count;
        audit_add(audit, warning, ON_VERDICTS);
    } else if (effect) {
        struct unseen *part = audit_add(audit, warning, warning.types);
        part->is_unbounded = true;
        part->headline = warning.types & ON_LIVE ? "an allocator's heap was not seen" : NULL;
    } else {
        audit_add(audit, warning, 0);
    }
}

static void add_drops(struct audit *audit, const struct advice *advice, uint64_t count)
{
    if (!count || !advice->code)
        return;
    char *cause = memory_format("%s %s", units_count(count).text, advice->cause);
    audit_add(audit, warning_make(advice->code, advice->types, cause, advice->next_step),
              advice->effect ? advice->types : 0)
        ->dropped_samples = advice->effect ? (double)count : 0;
}

void audit_notes(struct audit *audit)
{
    static const struct advice untraced = {
        "capped-traces", ON_RUNNING,
        "samples are kept without their trace: there were too many traces.",
        "Record a shorter stretch, or call prof_trace() only for the traces that you keep.",
        EFFECT_NONE};
    const struct losses *losses = &audit->profile->losses;
    for (enum wire_note note = 0; note < WIRE_NOTES; note++) {
        bool is_of_one_process = note_advice[note].effect < EFFECT_ENDS_FILE;
        if (losses->notes[note] && note_advice[note].code &&
            !(is_of_one_process && is_only_of_others(audit, 1U << note, 0)))
            add_note(audit, note);
    }
    for (size_t cause = 0; cause < WIRE_DROP_CAUSES; cause++) {
        if (losses->drops[cause] && !is_only_of_others(audit, 0, 1U << cause))
            add_drops(audit, &drop_advice[cause], losses->drops[cause]);
    }
    add_drops(audit, &untraced, losses->untraced_samples);
}
