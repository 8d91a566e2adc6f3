/* How a collector finds a running shim and tells it what to do.
 * docs/recording-format.md describes the exchange. Like the stream, it only ever gains values. */
#ifndef PROF_WIRE_CONTROL_H
#define PROF_WIRE_CONTROL_H

#include <stdint.h>

/* A shim listens at FOLDER/shim-PID-STREAM.sock, with the stream id in hex. FOLDER is PROF_DIR, or
 * else prof-UID in TMPDIR or /tmp. */
#define CONTROL_FOLDER_PREFIX "prof-"
#define CONTROL_SOCKET_PREFIX "shim-"
#define CONTROL_SOCKET_SUFFIX ".sock"
#define CONTROL_SERVE_SOCKET "serve.sock" /* In that folder: where shims look for `prof serve`. */
#define CONTROL_HELPER_NAME "prof-shim"   /* The helper thread's name. */

/* Set by the first shim of a process tree, for the others. A collector that starts a new tree
 * takes it out of the environment. */
#define CONTROL_TREE_VARIABLE "PROF_TREE"

#define CONTROL_MARKER UINT32_C(0x4c5443b7) /* The bytes b7 'C' 'T' 'L'. */

enum { CONTROL_MAX_HZ = 10000, CONTROL_MAX_COLLECTORS = 8 };

enum control_kind {
    CONTROL_ATTACH = 1,    /* Stream to me, at least at these rates. It can be sent again. */
    CONTROL_SCAN = 2,      /* Look for blocks that nothing points to. */
    CONTROL_DETACH = 3,    /* Send me all that is pending, and hang up. */
    CONTROL_CHECKPOINT = 4 /* Write a checkpoint soon, so that I can start a new file with it. */
};

enum control_flag {
    CONTROL_FINE_HEAP = 1 << 0 /* I hunt leaks: sample allocations finely, and scan at exit. */
};

/* Little-endian. A shim skips kinds and flags that it does not know, and hangs up on anything that
 * is not a message. */
struct control_message {
    uint32_t marker;
    uint16_t kind;
    uint16_t flags;
    uint32_t cpu_hz;
    uint32_t wall_hz;
    uint64_t reserved[2];
};

/* A shim that refuses a collector sends one of these in place of a stream, and hangs up. */
#define CONTROL_REFUSED_USER "refused: another user\n"
#define CONTROL_REFUSED_PROTECTED "refused: not dumpable\n"
#define CONTROL_REFUSED_FULL "refused: too many collectors\n"

#endif
