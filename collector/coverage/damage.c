/* What a damaged recording lacks. */
#include "base/memory.h"
#include "coverage/audit.h"

static void add_cut(struct audit *audit)
{
    const struct profile *profile = audit->profile;
    const struct launch *launch = &profile->launch;
    struct warning warning = {0};
    if (profile->losses.cut_bytes)
        warning = warning_make("cut-recording", ON_ALL,
                               memory_format("The recording is cut short: it was read as far as it "
                                             "is whole, which leaves out its last %s.",
                                             units_size(profile->losses.cut_bytes).text),
                               "If it is a copy, copy it again.");
    else if (launch->command && launch->ending == PROCESS_UNFINISHED &&
             !profile->losses.notes[WIRE_NOTE_SIZE_LIMIT] &&
             !profile->losses.notes[WIRE_NOTE_DISK_FULL])
        warning = warning_make("unfinished", ON_ALL,
                               memory_copy_string("The recording stops before the command's end."),
                               "If `prof record` is still running, read it again afterwards.");
    if (warning.code)
        audit_add_file_end(audit, warning);
}

void audit_add_file_end(struct audit *audit, struct warning warning)
{
    const struct profile *profile = audit->profile;
    bool has_ending = profile->launch.command && profile->launch.ending != PROCESS_UNFINISHED;
    /* The command's ending comes after every stream, and gives their length and CPU time. */
    bool is_unbounded = !has_ending && audit->scope->to_us >= profile->end_us;
    audit->file_end = (int)audit->coverage->parts.count;
    audit_add(audit, warning, is_unbounded ? ON_ALL : 0)->is_unbounded = is_unbounded;
}

/* Missed chunks are a hole in their process's time, unless nothing says whose they were. */
static void add_gaps(struct audit *audit)
{
    const struct losses *losses = &audit->profile->losses;
    bool is_unplaced =
        losses->missed_chunks && !holes_include(&audit->profile->holes, HOLE_MISSED_CHUNKS);
    struct warning warning;
    if (losses->gaps)
        warning = warning_make(
            "gaps", ON_ALL,
            memory_format("The recording has %s damaged gap%s, of %s in all; the rest was read.",
                          units_count(losses->gaps).text, units_plural((double)losses->gaps),
                          units_size(losses->gap_bytes).text),
            "A process killed while writing leaves a small one. Otherwise, record again.");
    else if (is_unplaced)
        warning = warning_make("gaps", ON_ALL,
                               memory_format("The recording lacks %s chunk%s of data.",
                                             units_count(losses->missed_chunks).text,
                                             units_plural((double)losses->missed_chunks)),
                               "Record again, on a less busy machine or a faster disk.");
    else
        return;
    audit_add(audit, warning, is_unplaced ? ON_ALL : 0)->is_unbounded = is_unplaced;
}

void audit_damage(struct audit *audit)
{
    add_cut(audit);
    add_gaps(audit);
    double count = (double)audit->profile->losses.bad_records;
    if (count == 0)
        return;
    struct warning warning =
        warning_make("bad-records", ON_ALL,
                     memory_format("Skipped %s record%s that could not be read.",
                                   units_count(count).text, units_plural(count)),
                     "Record again, with a shim and a prof of the same version.");
    audit_add(audit, warning, ON_ALL)->dropped_samples = count;
}
