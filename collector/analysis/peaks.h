/* When each process's heap was highest, within a range of time. collector/web/time/peaks.js does
 * the same for the page. */
#ifndef PROF_ANALYSIS_PEAKS_H
#define PROF_ANALYSIS_PEAKS_H

#include "profile/profile.h"

/* One heap's. The shim marks the peak of a heap's whole life exactly. Any other is the highest of
 * the levels that it reported. */
struct peak {
    int64_t bytes;
    int64_t time_us; /* Unless it is the marked one. */
    bool is_marked;
    bool is_highest; /* Of its process's heaps. */
};

/* By heap. An open end is INT64_MIN or INT64_MAX. The caller frees them. */
struct peak *peaks_find(const struct profile *profile, int64_t from_us, int64_t to_us);

/* Whether the change is part of what was live at its process's peak. */
static inline bool peaks_include(const struct peak *peaks, const struct timeline *timeline,
                                 const struct heap_change *change)
{
    const struct peak *peak = &peaks[change->heap];
    return peak->is_highest && (peak->is_marked ? timeline_is_before_peak(timeline, change)
                                                : change->time_us <= peak->time_us);
}

#endif
