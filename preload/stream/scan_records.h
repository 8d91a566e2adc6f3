/*
 * Runs scans and writes what they find, and where the process's resident memory is.
 * For the helper thread only.
 */
#ifndef PROF_STREAM_SCAN_RECORDS_H
#define PROF_STREAM_SCAN_RECORDS_H

#include "scan/scan.h"

/* Fill in the order's `exit`, `is_hurried` and `goes_on`. A scan that is stopped writes nothing,
 * and returns false. */
bool scan_records_scan(struct scan_order order);

/* In place of a scan at exit that would take too long. */
void scan_records_skip(void);

void scan_records_memory(void);

#endif
