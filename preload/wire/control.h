/* How a collector finds a running shim and tells it what to do.
 * docs/recording-format.md describes the exchange. Like the stream, it only ever gains values. */
#ifndef PROF_WIRE_CONTROL_H
#define PROF_WIRE_CONTROL_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/socket.h>

/* A shim listens at FOLDER/shim-PID-STREAM-NAMESPACE.sock, with the stream id and its pid
 * namespace in hex. FOLDER is PROF_DIR, or else prof-UID in TMPDIR or /tmp. */
#define CONTROL_FOLDER_PREFIX "prof-"
#define CONTROL_SOCKET_PREFIX "shim-"
#define CONTROL_SOCKET_SUFFIX ".sock"
#define CONTROL_SERVE_SOCKET "serve.sock" /* In that folder: where shims look for `prof serve`. */
#define CONTROL_HELPER_NAME "prof-shim"   /* The helper thread's name. */

/* Set by the first shim of a process tree, for the others. A collector that starts a new tree
 * takes it out of the environment. */
#define CONTROL_TREE_VARIABLE "PROF_TREE"

#define CONTROL_MARKER UINT32_C(0x4c5443b7) /* The bytes b7 'C' 'T' 'L'. */

enum {
    CONTROL_MAX_HZ = 10000,
    CONTROL_MAX_COLLECTORS = 8,
    CONTROL_BUILD_ID_BYTES = 16,
    CONTROL_NAME_BYTES = 32,
    CONTROL_ARGUMENTS_BYTES = 1024
};

enum control_kind {
    CONTROL_ATTACH = 1,     /* Stream to me, at least at these rates. It can be sent again. */
    CONTROL_SCAN = 2,       /* Look for blocks that nothing points to. */
    CONTROL_DETACH = 3,     /* Send me all that is pending, and hang up. */
    CONTROL_CHECKPOINT = 4, /* Write a checkpoint soon, so that I can start a new file with it. */
    /* These two come in place of an attach, and the shim hangs up after its answer. */
    CONTROL_DESCRIBE = 5,   /* Send me a control_description. */
    CONTROL_LEND_MODULE = 6 /* Send me one byte, with a descriptor of the binary of this build. */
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
    uint8_t build_id[CONTROL_BUILD_ID_BYTES]; /* Its start, for CONTROL_LEND_MODULE. */
};

struct control_description {
    uint32_t marker;
    uint32_t parent_pid;
    uint64_t age_us; /* Since its last fork or exec. */
    uint64_t resident_bytes;
    uint64_t arguments_bytes;
    char name[CONTROL_NAME_BYTES];
    char arguments[CONTROL_ARGUMENTS_BYTES]; /* Each ends with a zero byte; the last may be cut. */
};

/* A shim that must go hands its backlog over: one byte of the stream carries a memfd with these
 * seals, and the stream goes on from that file's position to its end, and then in the socket. */
#define CONTROL_HANDOVER_SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)
enum { CONTROL_HANDOVER_MAX_BYTES = 64 << 20 };

/* Room for the one descriptor that a shim lends, or hands over. */
union control_loan {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* A shim that refuses a collector sends one of these in place of a stream, and hangs up. */
#define CONTROL_REFUSED_USER "refused: another user\n"
#define CONTROL_REFUSED_PROTECTED "refused: not dumpable\n"
#define CONTROL_REFUSED_FULL "refused: too many collectors\n"

#endif
