#include "analysis/types.h"

#include "profile/timeline.h"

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
};
