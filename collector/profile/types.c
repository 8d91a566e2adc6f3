#include "profile/types.h"

#include "profile/profile.h"

const struct type type_table[TYPE_COUNT] = {
    [TYPE_CPU] = {"cpu", "CPU", "time on a core", UNIT_MICROSECONDS, SAMPLE_CPU, .is_live = false},
    [TYPE_WALL] = {"wall", "Wall", "each thread's time, running or waiting", UNIT_MICROSECONDS,
                   SAMPLE_RUNNING | SAMPLE_WAITING, .is_live = false},
    [TYPE_OFFCPU] = {"offcpu", "Off-CPU", "time spent waiting", UNIT_MICROSECONDS, SAMPLE_WAITING,
                     .is_live = false},
    [TYPE_ALLOC] = {"alloc", "Allocated", "bytes allocated, freed or not", UNIT_BYTES, 0,
                    .is_live = false},
    [TYPE_ALLOC_COUNT] = {"alloc-count", "Allocations", "blocks allocated, freed or not",
                          UNIT_COUNT, 0, .is_live = false},
    [TYPE_LIVE] = {"live", "Live", "bytes not freed by the end", UNIT_BYTES, 0, .is_live = true},
    [TYPE_LIVE_COUNT] = {"live-count", "Live blocks", "blocks not freed by the end", UNIT_COUNT, 0,
                         .is_live = true},
    [TYPE_PEAK] = {"peak", "Peak", "bytes live when the heap was at its highest", UNIT_BYTES,
                   .is_optional = true},
    [TYPE_LOST] = {"lost", "Lost", "live bytes that nothing points to", UNIT_BYTES,
                   .is_optional = true},
    [TYPE_GROWING] = {"growing", "Growing", "live bytes of the sites that keep rising", UNIT_BYTES,
                      .is_optional = true},
    [TYPE_MAPPED] = {"mapped", "Mapped", "bytes of anonymous mmap not unmapped by the end",
                     UNIT_BYTES, .is_live = true, .is_optional = true},
    [TYPE_SHORT_LIVED] = {"short-lived", "Short-lived", "bytes freed within 10 ms", UNIT_BYTES,
                          .is_optional = true},
    [TYPE_SAMPLES] = {"samples", "Samples", "the counts in an imported file", UNIT_COUNT,
                      SAMPLE_COUNTED, .is_optional = true},
    [TYPE_EVENTS] = {"events", "Events", "the first event that an imported file counts", UNIT_COUNT,
                     SAMPLE_EVENT, .is_optional = true},
    [TYPE_EVENTS_2] = {"events-2", "Events 2", "the second event that an imported file counts",
                       UNIT_COUNT, SAMPLE_EVENT << 1, .is_optional = true},
    [TYPE_EVENTS_3] = {"events-3", "Events 3", "the third event that an imported file counts",
                       UNIT_COUNT, SAMPLE_EVENT << 2, .is_optional = true},
    [TYPE_EVENTS_4] = {"events-4", "Events 4", "the fourth event that an imported file counts",
                       UNIT_COUNT, SAMPLE_EVENT << 3, .is_optional = true},
};

static bool is_sampled_in(const struct type *type, const struct process *process)
{
    if (!type->sample_kinds)
        return process->heap_mode != WIRE_HEAP_OFF;
    return type->sample_kinds == SAMPLE_CPU ? process->cpu_hz : process->wall_hz;
}

bool type_is_sampled(const struct type *type, const struct profile *profile)
{
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (is_sampled_in(type, &profile->processes.items[i]))
            return true;
    }
    return false;
}
