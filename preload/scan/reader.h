/*
 * Copies the target's memory for a scan, and decides when the scan must stop.
 * The kernel does the copying, so nothing faults. For the helper thread only.
 */
#ifndef PROF_SCAN_READER_H
#define PROF_SCAN_READER_H

#include "scan/scratch.h"

/* Set `goes_on` and `has_swap`; the rest starts as zeros. */
struct reader {
    bool (*goes_on)(void); /* Called after every few hundred microseconds of work. */
    bool has_swap;
    bool stopped; /* From then on nothing is read. */
    int tid;
    int memory_fd;
    uint64_t read_bytes;
    uint64_t work_bytes;
    struct scratch memory;
};

/* The words are borrowed for the visit, which must not use the reader. */
typedef void words_visitor(uintptr_t address, const uint64_t *words, size_t count, void *context);

/* False when there is no memory. */
bool reader_open(struct reader *reader);
void reader_close(struct reader *reader);

/* Whether the kernel allows the copying at all. */
bool reader_is_allowed(struct reader *reader);

/* Visits the whole, aligned words of a range that can be read. */
void reader_visit(struct reader *reader, struct address_range range, words_visitor *visit,
                  void *context);

/* 0 if it cannot be read. */
uint64_t reader_word(struct reader *reader, uintptr_t address);

/* Small ranges come from copies of their pages. This drops them. */
void reader_forget(struct reader *reader);

#endif
