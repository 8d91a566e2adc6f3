/*
 * Decides when to scan, and how long a scan may take, and keeps the stream going meanwhile.
 * For the helper thread, except where it says otherwise.
 */
#ifndef PROF_STREAM_LEAK_HUNT_H
#define PROF_STREAM_LEAK_HUNT_H

#include "scan/scan.h"

/* Runs a scan if a collector has asked for one. It gives way when is_needed() says that the helper
 * has other work, and starts over at the next call. Returns whether there was a scan to run. */
bool leak_hunt_serve(bool (*is_needed)(void));

/* Runs the scan that is due when the target exits, if any. */
void leak_hunt_at_exit(const struct scan_exit *exit);

/* False if an exit now would surely have no scan. Any thread may ask. */
bool leak_hunt_may_scan_at_exit(void);

/* Whether an exit is being held up for a scan that the user wants. Any thread may ask. */
bool leak_hunt_holds_exit(void);

void leak_hunt_after_fork(void);

#endif
