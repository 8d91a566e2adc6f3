/* One scan's state, and the marking of blocks that pointers lead to. Private to this folder. */
#ifndef PROF_SCAN_MARKER_H
#define PROF_SCAN_MARKER_H

#include "scan/blocks.h"
#include "scan/reader.h"
#include "scan/regions.h"

struct marker {
    enum wire_scan_method method;
    struct blocks blocks;
    struct blocks samples;   /* Set aside, while `blocks` are the suspects of suspects.h. */
    struct scratch families; /* Theirs. */
    struct regions regions;
    struct reader reader;
    struct scratch pending; /* Indices of marked blocks whose words have not been read. */
    struct scratch holders; /* Addresses of globals. */
    size_t marked_count;
    bool out_of_memory;
    uint64_t last_word; /* Of the last visit, which ended at last_end. */
    uintptr_t last_end;

    /* What the blocks that are found next are given. */
    enum block_mark mark;
    uint32_t link;
};

/* Some programs keep tags above the address. */
static inline uintptr_t marker_untag(uint64_t word)
{
    return word & ((UINT64_C(1) << SORT_ADDRESS_BITS) - 1);
}

/* A root_visitor, for a word that lies nowhere in the target's memory. */
void marker_visit_root(uint64_t word, void *marker);

/* Marks what a range leads to. */
void marker_read_root(struct marker *marker, struct address_range range);

/* Reads every region once, and marks what is reached. */
void marker_pass(struct marker *marker);

/* From the roots, follows the pointers of the blocks that were just marked. */
void marker_follow(struct marker *marker);

/* From the roots, when marking is over: finds which lost blocks hang from others. */
void marker_find_indirect(struct marker *marker);

/* The link that stands for the global at this address. */
uint32_t marker_add_holder(struct marker *marker, uintptr_t address);

#endif
