/* Names what holds the sampled blocks, when a scan of samples has marked them. It follows pointers
 * from each global, through blocks that were not recorded. Private to this folder. */
#ifndef PROF_SCAN_HOLDERS_H
#define PROF_SCAN_HOLDERS_H

#include "scan/marker.h"

void holders_find(struct marker *marker);

#endif
