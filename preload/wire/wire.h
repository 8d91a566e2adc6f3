/* The stream format: what a shim writes, and what a recording holds.
 * The shim encodes it and the collector decodes it. docs/recording-format.md gives each record's
 * fields. Every number here is on users' disks: add values, and never change one. */
#ifndef PROF_WIRE_WIRE_H
#define PROF_WIRE_WIRE_H

#include <stdint.h>

#define WIRE_MARKER UINT32_C(0x465250b7) /* The bytes b7 'P' 'R' 'F'. */

/* Where a runtime lists the code that it generates, by its pid. TMPDIR has no effect on that. */
#define WIRE_PERF_MAP_FOLDER "/tmp"
#define WIRE_PERF_MAP_PATH WIRE_PERF_MAP_FOLDER "/perf-%d.map"

enum {
    WIRE_VERSION = 1,
    WIRE_CHUNK_MAX_BYTES = 1 << 20, /* A payload, stored or expanded. */
    WIRE_STRING_MAX_BYTES = 16384,
    WIRE_STACK_MAX_FRAMES = 1024,
    WIRE_BUILD_ID_MAX_BYTES = 64,
    WIRE_RUN_MAX_SAMPLES = 32,
    WIRE_VARIANCE_SHIFT_BITS = 7, /* The low bits of a variance, which give its exponent. */
    WIRE_BLOCK_SCALE = 256,       /* Estimated block counts are in 256ths. */
    WIRE_HEAP_SLICE_US = 100000 /* Birth times are rounded down to this, from the stream's start. */
};

enum wire_chunk_flag {
    WIRE_CHUNK_COMPRESSED = 1 << 0, /* The payload is one lz4 block. */
    WIRE_CHUNK_CHECKPOINT = 1 << 1  /* Needs no earlier chunk; its first record is WIRE_PROCESS. */
};

/* Little-endian, and followed by stored_bytes of payload. */
struct wire_chunk_header {
    uint32_t marker;
    uint8_t version;
    uint8_t flags;
    uint16_t reserved;
    uint64_t stream_id;
    uint32_t sequence;
    uint32_t stored_bytes;
    uint32_t expanded_bytes;
    uint32_t checksum; /* CRC-32 of the fields above, then of the stored payload. */
};

enum wire_record_kind {
    WIRE_PROCESS = 1,
    WIRE_SETTINGS = 2,
    WIRE_MODULE = 3,
    WIRE_FRAME = 4,
    WIRE_THREAD = 5,
    WIRE_THREAD_END = 6,
    WIRE_CPU = 7,
    WIRE_WALL = 8,
    WIRE_HEAP = 9,
    WIRE_PEAK = 10,
    WIRE_STATUS = 11,
    WIRE_DROPS = 12,
    WIRE_NOTE = 13,
    WIRE_END = 14,
    WIRE_MEMORY = 15,
    WIRE_LOST = 16,
    WIRE_HELD = 17,
    WIRE_SCAN = 18,
    WIRE_PROGRAM = 19,
    WIRE_REAPED = 20,
    WIRE_CPU_RUN = 21,
    WIRE_LABEL = 22,
    WIRE_TRACE = 23,
    WIRE_TAGS = 24,
    WIRE_SCRIPT_FUNCTION = 25,
    WIRE_SCRIPT_FRAME = 26,
    WIRE_CPU_SAMPLES = 27,
    WIRE_CPU_REST = 28,
    WIRE_LABEL_TIME = 32,
    WIRE_TITLE = 33,
    WIRE_FIRST_COLLECTOR_KIND = 64 /* From here up, only the collector writes them. */
};

/* A stack is the id of its innermost frame. Two ids stand for no frame. */
enum wire_stack {
    WIRE_STACK_NONE = 0, /* As a parent: the thread's entry was reached. */
    WIRE_STACK_CUT = 1   /* As a parent: the callers are unknown. */
};

/* In no module, this address is a CPU sample's innermost frame when the shim's own code ran. */
#define WIRE_ADDRESS_OF_SHIM ((UINT64_C(1) << 48) - 1)

enum wire_language { WIRE_LANGUAGE_PYTHON = 0 };

enum wire_label_kind {
    WIRE_LABEL_SPAN = 0,
    WIRE_LABEL_TAG = 1,
    WIRE_LABEL_PAUSED = 2 /* Sampling was stopped: the block is no part of the profile. */
};

/* Why a process is sampled only in part. */
enum wire_gate_flag {
    WIRE_GATE_MANUAL = 1 << 0,
    WIRE_GATE_SPANS = 1 << 1, /* Only what has a span is part of the profile. */
    WIRE_GATE_DELAYED = 1 << 2,
    WIRE_GATE_CLOSED = 1 << 3 /* Sampling is stopped now. */
};

enum wire_origin { WIRE_ORIGIN_EXEC = 0, WIRE_ORIGIN_FORK = 1 };

enum wire_heap_mode {
    WIRE_HEAP_OFF = 0,
    WIRE_HEAP_AUTO = 1,
    WIRE_HEAP_EXACT = 2,
    WIRE_HEAP_FIXED = 3
};

enum wire_module_flag {
    WIRE_MODULE_PROGRAM = 1 << 0,
    WIRE_MODULE_VDSO = 1 << 1,
    WIRE_MODULE_LOADER = 1 << 2,
    WIRE_MODULE_ALLOCATOR = 1 << 3, /* Provides malloc, and is not libc. */
    WIRE_MODULE_GENERATED = 1 << 4, /* The collector's, for one process's generated code. */
    WIRE_MODULE_GO = 1 << 5
};

/* The runtimes that keep their objects in a heap of their own, which no hook sees. */
enum wire_runtime {
    WIRE_RUNTIME_NONE = 0,
    WIRE_RUNTIME_V8 = 1,
    WIRE_RUNTIME_JVM = 2,
    WIRE_RUNTIME_GO = 3,
    WIRE_RUNTIME_PHP = 4,
    WIRE_RUNTIME_RUBY = 5,
    WIRE_RUNTIME_ERLANG = 6,
    WIRE_RUNTIMES
};

enum wire_thread_state {
    WIRE_THREAD_RUNNING = 0, /* On a core, or waiting for one. */
    WIRE_THREAD_BLOCKED = 1,
    WIRE_THREAD_MOVED = 2,    /* Blocked, but it woke while its stack was being read. */
    WIRE_THREAD_HIDDEN = 3,   /* The kernel would not show its state. */
    WIRE_THREAD_UNCHANGED = 4 /* Has not run since its last record. */
};

/* What a blocked thread's descriptor refers to. */
enum wire_object_kind {
    WIRE_OBJECT_NONE = 0,
    WIRE_OBJECT_FILE = 1,
    WIRE_OBJECT_PIPE = 2,
    WIRE_OBJECT_SOCKET = 3,
    WIRE_OBJECT_TERMINAL = 4,
    WIRE_OBJECT_OTHER = 5
};

enum wire_heap_change {
    WIRE_HEAP_ALLOCATED = 0,  /* Counts as allocated, and becomes live. */
    WIRE_HEAP_FREED = 1,      /* Stops being live. */
    WIRE_HEAP_FREED_SOON = 2, /* The same, within 10 ms of its allocation. */
    WIRE_HEAP_PRESENT = 3,    /* Becomes live without counting as allocated. */
    WIRE_HEAP_COUNTED = 4     /* Counts as allocated without becoming live. */
};

enum wire_pool { WIRE_POOL_HEAP = 0, WIRE_POOL_MAPPED = 1 };

enum wire_scan_method {
    WIRE_SCAN_FROM_ROOTS = 0, /* Every block was known, and was marked from the roots. */
    WIRE_SCAN_OF_SAMPLES = 1, /* Pointers to the sampled blocks were looked for everywhere. */
    /* The sampled blocks were marked from the roots, through all of glibc's chunks. */
    WIRE_SCAN_THROUGH_CHUNKS = 2
};

enum wire_scan_outcome {
    WIRE_SCAN_DONE = 0,
    WIRE_SCAN_TOO_SLOW = 1,   /* Nobody asked for it, and it would have held up the exit. */
    WIRE_SCAN_UNREADABLE = 2, /* The kernel would not list or copy the process's memory. */
    WIRE_SCAN_NO_MEMORY = 3,
    WIRE_SCAN_NO_HEAP = 4 /* The heap is not being sampled. */
};

/* What is known, before an exec or after a spawn, that bears on whether the shim will be loaded. */
enum wire_program_flag {
    WIRE_PROGRAM_FAILED = 1 << 0,     /* The exec of the last program record did not happen. */
    WIRE_PROGRAM_NO_PRELOAD = 1 << 1, /* Its environment lacks the shim, or the shim's settings. */
    WIRE_PROGRAM_OTHER_USER = 1 << 2, /* The process has changed its user. */
    WIRE_PROGRAM_FOREIGN = 1 << 3     /* It is running, and is not linked with glibc. */
};

enum wire_drop_cause {
    WIRE_DROP_RING_FULL = 0,       /* CPU samples that the helper thread did not collect in time. */
    WIRE_DROP_LEDGER_FULL = 1,     /* Allocations and frees, likewise. */
    WIRE_DROP_LIVE_TABLE_FULL = 2, /* Sampled blocks that count as allocated but never as live. */
    WIRE_DROP_STACK_TABLE_FULL = 3, /* Allocations kept without their stack. */
    WIRE_DROP_NO_TIMER = 4,         /* Threads that the kernel refused a CPU timer. */
    WIRE_DROP_NO_MEMORY = 5,        /* Threads or modules that the shim had no room to track. */
    WIRE_DROP_OUTPUT_STALLED = 6,   /* Samples that a collector or the disk did not take in time. */
    WIRE_DROP_MAPPINGS = 7,         /* Changes to mappings that there was no room for. */
    WIRE_DROP_CHILDREN = 8,         /* Starts and ends of children, likewise. */
    WIRE_DROP_LABELS = 9,     /* Spans and tags that were cut, merged or left out, past a limit. */
    WIRE_DROP_SPAN_ENDS = 10, /* Ends of spans that were not open. */
    WIRE_DROP_SCRIPT_FRAMES = 11, /* Stacks with Python frames that could not be read or kept. */
    WIRE_DROP_CAUSES
};

enum wire_note {
    WIRE_NOTE_NO_LIBUNWIND = 0,         /* Stacks follow frame pointers. */
    WIRE_NOTE_ALLOCATOR_IN_PROGRAM = 1, /* The heap cannot be seen. */
    WIRE_NOTE_ALLOCATOR_UNHOOKED = 2,   /* Part of an allocator's interface cannot be seen. */
    WIRE_NOTE_SIZE_LIMIT = 3,           /* The file reached PROF_MAX_SIZE or RLIMIT_FSIZE. */
    WIRE_NOTE_DISK_FULL = 4,
    WIRE_NOTE_SECCOMP = 5,          /* The target installed a filter, so the shim stopped. */
    WIRE_NOTE_PRIVILEGES = 6,       /* The helper could not follow a change, so the shim stopped. */
    WIRE_NOTE_NAMESPACE = 7,        /* The target entered a namespace where no helper can run. */
    WIRE_NOTE_UNKNOWN_PYTHON = 8,   /* Its frames are not read. */
    WIRE_NOTE_ALLOCATOR_HIDDEN = 9, /* A module has one that it does not export. */
    WIRE_NOTES
};

enum wire_end_reason { WIRE_END_EXIT = 0, WIRE_END_EXEC = 1, WIRE_END_STOPPED = 2 };

#endif
