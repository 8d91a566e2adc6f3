/* The warnings about what the shim dropped, and what a damaged recording lacks. */
#include "analysis/warnings.h"

#include "base/memory.h"

/* Starting and ending a process costs CPU time that no shim is there to see. */
enum { UNSEEN_US_PER_PROCESS = 5 * MILLISECOND_US, MIN_UNSEEN_US = 50 * MILLISECOND_US };
static const double min_unseen_share = 0.15;

struct advice {
    const char *code;
    uint32_t types;
    const char *cause;
    const char *next_step;
};

/* Each cause follows a count. */
static const struct advice drop_advice[WIRE_DROP_CAUSES] = {
    [WIRE_DROP_CHILDREN] = {"dropped-children", ON_RUNNING,
                            "starts or ends of children were dropped: their last moments, and any "
                            "that were not profiled, are left out.",
                            "Run on a less busy machine."},
    [WIRE_DROP_RING_FULL] = {"dropped-cpu-samples", ON_RUNNING,
                             "CPU samples were dropped: they came faster than they were collected.",
                             "Lower --cpu-hz, or run on a less busy machine."},
    [WIRE_DROP_LEDGER_FULL] = {"dropped-allocations", ON_HEAP,
                               "allocations or frees were dropped: they came faster than they "
                               "were collected.",
                               "Sample fewer, as with --heap 512k."},
    [WIRE_DROP_LIVE_TABLE_FULL] = {"live-table-full", ON_LIVE,
                                   "sampled blocks are left out of the live heap: its table was "
                                   "full.",
                                   "Sample fewer, as with --heap 512k."},
    [WIRE_DROP_STACK_TABLE_FULL] = {"stack-table-full", ON_HEAP,
                                    "allocations have no stack: the table of stacks was full.",
                                    "Sample fewer, as with --heap 512k."},
    [WIRE_DROP_NO_TIMER] = {"no-timer", ON_RUNNING,
                            "threads have no CPU samples: the kernel refused them a timer.",
                            "Raise the limit on pending signals, with `ulimit -i`."},
    [WIRE_DROP_NO_MEMORY] = {"shim-out-of-memory", ON_ALL,
                             "threads or libraries were not followed: the shim had no memory for "
                             "them.",
                             "Raise the limit on address space, with `ulimit -v`."},
    [WIRE_DROP_OUTPUT_STALLED] = {"output-stalled", ON_ALL,
                                  "samples were dropped: the collector or the disk did not take "
                                  "them in time.",
                                  "Record to a faster disk, or lower --cpu-hz."},
    [WIRE_DROP_LABELS] =
        {"capped-labels", ON_ALL,
         "spans, tags or ids were cut, merged into [other] or left out: they had no name, or were "
         "too long, too deep or too many.",
         "Keep names under 128 bytes, and put what differs for every request in prof_trace()."},
    [WIRE_DROP_SPAN_ENDS] =
        {"unbalanced-spans", ON_ALL,
         "calls of prof_span_end() had no open span, so some spans may have ended early.",
         "End each span once, on the thread that began it."},
    [WIRE_DROP_SCRIPT_FRAMES] = {"dropped-python-frames", ON_ALL,
                                 "stacks lack some Python frames: the interpreter was changing "
                                 "them, or the table of functions was full.",
                                 "A few do no harm. If they are many, record a shorter run."},
    [WIRE_DROP_MAPPINGS] = {"dropped-mappings", ON_MAPPED,
                            "changes to mappings were dropped: the shim had no room for them.",
                            "Take mapped sizes as rough, and compare them with /proc/PID/smaps."},
};

static const struct advice note_advice[WIRE_NOTES] = {
    [WIRE_NOTE_NO_LIBUNWIND] = {"no-libunwind", ON_ALL,
                                "libunwind was not found, so stacks follow frame pointers and may "
                                "be cut short",
                                "Install libunwind8."},
    [WIRE_NOTE_ALLOCATOR_IN_PROGRAM] = {"allocator-in-program", ON_HEAP,
                                        "The program has its own malloc built in, so its heap "
                                        "cannot be seen",
                                        "Link the allocator as a shared library, or use libc's."},
    [WIRE_NOTE_ALLOCATOR_UNHOOKED] = {"allocator-unhooked", ON_HEAP,
                                      "Some of the allocator's entry points cannot be seen, so the "
                                      "heap figures are incomplete",
                                      "Put libprof.so first in LD_PRELOAD, or use libc's malloc."},
    [WIRE_NOTE_UNKNOWN_PYTHON] =
        {"unknown-python", ON_ALL,
         "Stacks have only native frames, since this version of Python is not known",
         "Run it with CPython 3.11 to 3.14."},
    [WIRE_NOTE_SIZE_LIMIT] = {"size-limit", ON_ALL,
                              "The recording reached its size limit, and lacks the rest of the run",
                              "Raise --max-size (PROF_MAX_SIZE), and `ulimit -f` if it is set."},
    [WIRE_NOTE_DISK_FULL] = {"disk-full", ON_ALL,
                             "The disk filled up, and the recording lacks the rest of the run",
                             "Free some space, or record to another disk."},
    [WIRE_NOTE_SECCOMP] = {"seccomp", ON_ALL,
                           "The program installed a seccomp filter, so profiling stopped there",
                           "Turn the program's sandbox off while you profile it."},
    [WIRE_NOTE_PRIVILEGES] = {"privileges", ON_ALL,
                              "The program changed its privileges, so profiling stopped there",
                              "Start it as the user that it changes to."},
    [WIRE_NOTE_NAMESPACE] = {"namespace", ON_ALL,
                             "The program entered a namespace, so profiling stopped there",
                             "Run `prof record` inside the namespace."},
};

struct warning warning_for_note(const struct profile *profile, enum wire_note note)
{
    const struct advice *advice = &note_advice[note];
    const char *detail = profile->losses.notes[note];
    char *cause = *detail ? memory_format("%s (%s).", advice->cause, detail)
                          : memory_format("%s.", advice->cause);
    return warning_make(advice->code, advice->types, cause, advice->next_step);
}

static void add_notes_and_drops(struct findings *findings, const struct profile *profile)
{
    for (enum wire_note note = 0; note < WIRE_NOTES; note++) {
        if (profile->losses.notes[note] && note_advice[note].code)
            array_push(&findings->warnings, warning_for_note(profile, note));
    }
    for (size_t cause = 0; cause < WIRE_DROP_CAUSES; cause++) {
        const struct advice *advice = &drop_advice[cause];
        double count = (double)profile->losses.drops[cause];
        if (count > 0 && advice->code)
            warnings_add(findings, advice->code, advice->types,
                         memory_format("%s %s", units_count(count).text, advice->cause),
                         advice->next_step);
    }
}

static void add_damage(struct findings *findings, const struct losses *losses)
{
    if (losses->cut_bytes)
        warnings_add(findings, "cut-recording", ON_ALL,
                     memory_format("The recording is cut short: it was read as far as it is whole, "
                                   "which leaves out its last %s.",
                                   units_size(losses->cut_bytes).text),
                     "If it is a copy, copy it again.");
    if (losses->gaps)
        warnings_add(findings, "gaps", ON_ALL,
                     memory_format("The recording has %s damaged gap%s, of %s in all; the rest was "
                                   "read.",
                                   units_count(losses->gaps).text,
                                   units_plural((double)losses->gaps),
                                   units_size(losses->gap_bytes).text),
                     "A process killed while writing leaves a small one. Otherwise, record again.");
    else if (losses->missed_chunks)
        warnings_add(findings, "gaps", ON_ALL,
                     memory_format("The recording lacks %s chunk%s of data.",
                                   units_count(losses->missed_chunks).text,
                                   units_plural((double)losses->missed_chunks)),
                     "Record again, on a less busy machine or a faster disk.");
    if (losses->bad_records)
        warnings_add(findings, "bad-records", ON_ALL,
                     memory_format("Skipped %s record%s that could not be read.",
                                   units_count(losses->bad_records).text,
                                   units_plural((double)losses->bad_records)),
                     "Record again, with a shim and a prof of the same version.");
}

static void add_unseen_cpu(struct findings *findings, const struct profile *profile)
{
    if (profile->processes.count == 1 || findings->warnings.count)
        return;
    int64_t unseen_us = profile->launch.cpu_us;
    int64_t usual_us = MIN_UNSEEN_US;
    for (size_t i = 1; i < profile->processes.count; i++) {
        unseen_us -= profile->processes.items[i].cpu_us + profile->processes.items[i].helper_cpu_us;
        usual_us += UNSEEN_US_PER_PROCESS;
    }
    if (unseen_us > usual_us &&
        (double)unseen_us > min_unseen_share * (double)profile->launch.cpu_us)
        warnings_add(
            findings, "unprofiled-cpu", ON_RUNNING,
            memory_format("Another %s of CPU time is not in the profile: it went to "
                          "children that were not profiled, or to a process's last moments.",
                          units_time(unseen_us).text),
            "Look for static or setuid programs, a change of user, or a cleared "
            "environment.");
}

static void add_untraced(struct findings *findings, const struct losses *losses)
{
    if (!losses->untraced_samples)
        return;
    char *cause =
        memory_format("%s samples are kept without their trace: there were too many traces.",
                      units_count(losses->untraced_samples).text);
    warnings_add(
        findings, "capped-traces", ON_RUNNING, cause,
        "Record a shorter stretch, or call prof_trace() only for the traces that you keep.");
}

void warnings_add_losses(struct findings *findings, const struct profile *profile)
{
    add_damage(findings, &profile->losses);
    add_notes_and_drops(findings, profile);
    add_untraced(findings, &profile->losses);
    warnings_add_endings(findings, profile);
    warnings_add_unprofiled(findings, profile);
    add_unseen_cpu(findings, profile);
}
