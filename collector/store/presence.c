#include "store/presence.h"

#include "base/numbers.h"

/* Two files of one unbroken stream may be this far apart, since each run of the server reads the
 * calendar anew, and the first slices ended a process at its last record. */
enum { SEAM_US = SECOND_US };

/* A shim that finds the server as its program starts has connected within this long. */
enum { CONNECTING_US = 100 * MILLISECOND_US };

static void add_holes(const struct owners *owners)
{
    const struct store_selection *selection = &owners->blend->selection;
    const struct holes *source = &owners->source->holes;
    for (size_t i = 0; i < source->list.count; i++) {
        struct hole hole = source->list.items[i];
        hole.process = owners->processes[hole.process];
        if (hole.process && hole_clip(&hole, selection->from_us, selection->to_us))
            holes_add(&owners->blend->profile->holes, hole);
    }
}

/* The entry with pid 0 stands for many processes, so it has no time or memory of its own. */
static uint32_t lone_process(const struct owners *owners, uint32_t source_process)
{
    uint32_t process = owners->processes[source_process];
    return owners->blend->profile->processes.items[process].pid ? process : 0;
}

static void add_presence(const struct owners *owners, struct presence presence)
{
    presence.process = lone_process(owners, presence.process);
    if (presence.process)
        array_push(&owners->blend->profile->holes.presences, presence);
}

static void add_presences(const struct owners *owners)
{
    const struct profile *source = owners->source;
    for (size_t i = 0; i < source->holes.presences.count; i++)
        add_presence(owners, source->holes.presences.items[i]);
    if (source->holes.presences.count)
        return;
    /* A slice that lists none says only when it first and last saw each process. */
    for (uint32_t i = 1; i < source->processes.count; i++)
        add_presence(owners, (struct presence){.start_us = source->processes.items[i].start_us,
                                               .end_us = source->processes.items[i].end_us,
                                               .process = i});
}

static void add_footprints(const struct owners *owners)
{
    const struct store_selection *selection = &owners->blend->selection;
    const struct timeline *source = &owners->source->timeline;
    for (size_t i = 0; i < source->footprints.count; i++) {
        struct footprint footprint = source->footprints.items[i];
        footprint.process = lone_process(owners, footprint.process);
        if (footprint.process && footprint.time_us >= selection->from_us &&
            footprint.time_us < selection->to_us)
            array_push(&owners->blend->profile->timeline.footprints, footprint);
    }
}

void presence_add_file(const struct owners *owners)
{
    add_holes(owners);
    add_presences(owners);
    add_footprints(owners);
}

static int compare_presences(const void *left, const void *right)
{
    const struct presence *one = left;
    const struct presence *other = right;
    return one->process != other->process ? COMPARE(one->process, other->process)
                                          : COMPARE(one->start_us, other->start_us);
}

static bool follows_on(const struct presence *earlier, const struct presence *later)
{
    int64_t seam_us = earlier->after || later->before ? 0 : SEAM_US;
    return later->process == earlier->process && later->start_us <= earlier->end_us + seam_us;
}

void presence_join(struct profile *profile)
{
    array_sort(&profile->holes.presences, compare_presences);
    struct presence *presences = profile->holes.presences.items;
    size_t kept = 0;
    for (size_t i = 0; i < profile->holes.presences.count; i++) {
        struct presence next = presences[i];
        if (!kept || !follows_on(&presences[kept - 1], &next)) {
            presences[kept++] = next;
        } else if (next.end_us >= presences[kept - 1].end_us) {
            presences[kept - 1].end_us = next.end_us;
            presences[kept - 1].end_clock_us = next.end_clock_us;
            presences[kept - 1].after = next.after;
        }
    }
    profile->holes.presences.count = kept;
}

static struct hole hole_in_the_middle(const struct presence *earlier, const struct presence *later)
{
    enum hole_cause cause = later->before ? later->before : HOLE_NOT_STORED;
    if (earlier->after == HOLE_SERVER_STOPPED)
        cause = HOLE_SERVER_STOPPED;
    struct hole hole = hole_between(later->process, cause, earlier->end_us, later->start_us);
    if (earlier->end_clock_us && later->start_clock_us >= earlier->end_clock_us)
        hole.cpu_us = later->start_clock_us - earlier->end_clock_us;
    hole.heap_until_us = later->start_us;
    return hole;
}

static struct hole hole_before(const struct profile *profile, const struct presence *first)
{
    int64_t start_us = profile->processes.items[first->process].program_start_us;
    bool is_late = first->start_us - start_us > CONNECTING_US;
    struct hole hole = hole_between(first->process, is_late ? first->before : HOLE_NONE, start_us,
                                    first->start_us);
    hole.heap_until_us = 0;
    return hole;
}

/* A process that lived on would have come back when the others did. */
static struct hole hole_after(const struct profile *profile, const struct presence *last,
                              int64_t to_us)
{
    for (size_t i = 0; last->after && i < profile->holes.presences.count; i++) {
        const struct presence *other = &profile->holes.presences.items[i];
        if (other->before && other->start_us > last->end_us)
            to_us = lesser(to_us, other->start_us);
    }
    return hole_between(last->process, last->after, last->end_us, to_us);
}

static void add_within(struct profile *profile, struct hole hole, int64_t from_us, int64_t to_us)
{
    if (hole.cause && hole.missing_us && hole_clip(&hole, from_us, to_us))
        holes_add(&profile->holes, hole);
}

void presence_find_holes(struct profile *profile, const struct store_selection *selection,
                         int64_t from_us, int64_t to_us)
{
    bool has_damage = holes_include(&profile->holes, HOLE_DAMAGED_SLICE);
    size_t count = profile->holes.presences.count;
    for (size_t i = 0; i < count; i++) {
        const struct presence *presence = &profile->holes.presences.items[i];
        if (i == 0 || presence[-1].process != presence->process)
            add_within(profile, hole_before(profile, presence), from_us, selection->to_us);
        if (i + 1 == count || presence[1].process != presence->process) {
            add_within(profile, hole_after(profile, presence, to_us), selection->from_us, to_us);
            continue;
        }
        struct hole hole = hole_in_the_middle(presence, presence + 1);
        if (hole.cause != HOLE_NOT_STORED || !has_damage)
            add_within(profile, hole, selection->from_us, selection->to_us);
    }
}
