/* The warnings about processes that died, or whose ends the recording lacks. */
#include "analysis/warnings.h"

#include "base/memory.h"

/* Gives `"cc"`, or `"cc" and 3 other processes`; NULL if none ended that way. */
static char *name_processes(const struct profile *profile, enum process_ending ending)
{
    const char *first = NULL;
    size_t others = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (profile->processes.items[i].ending != ending || profile->processes.items[i].obstacle)
            continue;
        others += first != NULL;
        first = first ? first : profile->processes.items[i].name;
    }
    if (!others)
        return first ? memory_format("\"%s\"", first) : NULL;
    return memory_format("\"%s\" and %zu other process%s", first, others, others > 1 ? "es" : "");
}

/* Deaths that an attached collector saw. That of a launched command is in the headline. */
static void add_deaths(struct findings *findings, const struct profile *profile)
{
    static const struct {
        enum process_ending ending;
        const char *code;
        const char *cause; /* Comes before the processes' names. */
        const char *next_step;
    } deaths[] = {
        {PROCESS_OUT_OF_MEMORY, "oom-killed", "The kernel ran out of memory and killed",
         "See what was growing with `prof leaks` on this recording."},
        {PROCESS_KILLED, "killed", "A signal killed",
         "The recording is whole up to its last 100 ms."},
        {PROCESS_DIED, "died", "Something unknown, such as SIGKILL or a crash, ended",
         "Its parent has the exit status, and `dmesg` shows a lack of memory."},
    };
    for (size_t i = 0; i < LENGTH_OF(deaths) && !profile->launch.command; i++) {
        char *names = name_processes(profile, deaths[i].ending);
        if (names)
            warnings_add(findings, deaths[i].code, ON_ALL,
                         memory_format("%s %s.", deaths[i].cause, names), deaths[i].next_step);
        free(names);
    }
}

static void add_missing_ends(struct findings *findings, const struct profile *profile)
{
    const struct losses *losses = &profile->losses;
    if (profile->is_from_store || losses->cut_bytes || losses->notes[WIRE_NOTE_SIZE_LIMIT] ||
        losses->notes[WIRE_NOTE_DISK_FULL])
        return;
    char *names = name_processes(profile, PROCESS_UNFINISHED);
    if (profile->launch.command && profile->launch.ending == PROCESS_UNFINISHED)
        warnings_add(findings, "unfinished", ON_ALL,
                     memory_copy_string("The recording stops before the command's end: it is cut "
                                        "short, or still being written."),
                     "If `prof record` is still running, read it again afterwards.");
    else if (names)
        warnings_add(findings, "unfinished", ON_ALL,
                     memory_format("No end is recorded for %s: killed, still running, or cut from "
                                   "the file.",
                                   names),
                     "Take live memory as a snapshot, not as leaks.");
    free(names);

    names = name_processes(profile, PROCESS_EXECED);
    if (names)
        warnings_add(
            findings, "unprofiled-exec", ON_ALL,
            memory_format("%s went on to run a program that was not profiled: it is static "
                          "or setuid, or its environment was cleared.",
                          names),
            "Link it dynamically, and keep LD_PRELOAD and the PROF_ variables set.");
    free(names);
}

void warnings_add_endings(struct findings *findings, const struct profile *profile)
{
    add_deaths(findings, profile);
    add_missing_ends(findings, profile);
}
