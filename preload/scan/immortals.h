/* Since 3.12, CPython makes some objects immortal, such as the names in code, and at exit drops its
 * pointers to them without freeing them. They are roots. An object that an extension leaks has an
 * ordinary count of references, and is still lost. Private to this folder. */
#ifndef PROF_SCAN_IMMORTALS_H
#define PROF_SCAN_IMMORTALS_H

#include "scan/marker.h"

void immortals_mark(struct marker *marker);

#endif
