/* One process of an attachment, through all its execs. Private to this folder. */
#ifndef PROF_INGEST_MEMBER_H
#define PROF_INGEST_MEMBER_H

#include "ingest/intake.h"
#include "ingest/link.h"
#include "ingest/vigil.h"

struct member {
    struct vigil vigil; /* Its pid is 0 if the process is out of sight. */
    struct identity identity;
    pid_t parent_pid;
    char *socket_path; /* The latest, which is all that shows an unseen process to be alive. */
    int link;          /* -1 while it has none. The intake reads from a copy. */
    int64_t heard_us;
    uint32_t scans_before;
    bool is_streaming; /* The link has been answered. */
    bool has_streamed; /* Any link has. */
    bool owes_scan;
};

void member_open(struct member *member, const struct shim_socket *shim);
void member_close(struct member *member);

/* Takes a link on which the attach message was sent. */
void member_set_link(struct member *member, const struct shim_socket *shim, int link);
void member_hang_up(struct member *member);

/* Acts on what poll() said of the link. Once it streams, the intake is given a copy. */
void member_serve(struct member *member, int events, struct intake *intake);

/* Whether a socket is this process's. */
bool member_owns(const struct member *member, const struct shim_socket *shim);

bool member_has_ended(const struct member *member);

/* For one with no descriptor to watch: whether to stop waiting for it to come back from an exec. */
bool member_is_lost(const struct member *member, const struct profile *profile);

struct own_pids member_pids(const struct member *member);

void member_ask_for_scan(struct member *member, const struct profile *profile);

/* Stops expecting a scan that has come, or that never will. False in the second case. */
bool member_check_scan(struct member *member, const struct profile *profile);

#endif
