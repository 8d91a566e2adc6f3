/* One process of an attachment, through all its execs. Private to this folder. */
#ifndef PROF_INGEST_MEMBER_H
#define PROF_INGEST_MEMBER_H

#include "ingest/intake.h"
#include "ingest/link.h"
#include "ingest/vigil.h"

struct member {
    struct vigil vigil;
    int link; /* -1 while it has none. The intake reads from a copy. */
    int64_t heard_us;
    uint32_t scans_before;
    bool is_streaming; /* The link has been answered. */
    bool has_streamed; /* Any link has. */
    bool owes_scan;
};

void member_open(struct member *member, pid_t pid);
void member_close(struct member *member);

/* Takes a link on which the attach message was sent. */
void member_set_link(struct member *member, int link);
void member_hang_up(struct member *member);

/* Acts on what poll() said of the link. Once it streams, the intake is given a copy. */
void member_serve(struct member *member, int events, struct intake *intake);

void member_ask_for_scan(struct member *member, const struct profile *profile);

/* Stops expecting a scan that has come, or that never will. False in the second case. */
bool member_check_scan(struct member *member, const struct profile *profile);

#endif
