/*
 * Finds the recorded blocks that the target has lost. For the helper thread only.
 * Nothing is written: memory is read in place, and while other threads run, as often as it takes
 * for pointers that are on the move to be seen.
 */
#ifndef PROF_SCAN_SCAN_H
#define PROF_SCAN_SCAN_H

#include "base/range.h"
#include "sample/live_table.h"
#include "unwind/registers.h"
#include "wire/wire.h"

/* Where a thread asked to exit. The frames below that are libc's and the shim's, laid over what
 * earlier calls left behind. */
struct scan_exit {
    int tid;
    struct address_range dead_frames;
    struct address_range stray_frames; /* On the shim's signal stack. */
    uint64_t registers[KEPT_REGISTERS];
};

/* A block that is lost, or that a global leads to. */
struct scan_finding {
    struct live_block block;
    bool is_lost;
    bool is_indirect;
    uint32_t head_stack; /* If indirect. */
    uintptr_t holder;    /* If not lost. */
};

struct scan_order {
    const struct scan_exit *exit; /* NULL while the target runs on. */
    uint32_t other_threads;       /* That can run meanwhile. */
    bool has_swap;
    bool is_hurried;       /* Leave out what only adds names. */
    bool (*goes_on)(void); /* Lets the helper do its other work; false stops the scan. */
    void (*report)(const struct scan_finding *finding); /* Called only by a scan that is done. */
};

struct scan_result {
    enum wire_scan_outcome outcome; /* WIRE_SCAN_TOO_SLOW if it was stopped. */
    enum wire_scan_method method;
    uint32_t passes;
    uint64_t read_bytes;
};

struct scan_result scan_run(const struct scan_order *order);

#endif
