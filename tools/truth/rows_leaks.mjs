// The programs whose lost bytes are set beside valgrind's. None starts another process.
import fs from "node:fs";
import path from "node:path";
import { compile } from "../../tests/e2e/harness.mjs";

/**
 * @typedef {import("../bench/measure.mjs").Command} Command
 *
 * @typedef {object} Dispute Where valgrind is wrong, and one of two things that shows it.
 * @property {string} cause
 * @property {string[]} [flags] With these, valgrind does not make the error.
 * @property {number} [bytes] What the program loses by construction.
 *
 * @typedef {{ title: string, command: () => Command, dispute?: Dispute }} LeakRow
 */

// sort starts no thread for fewer.
const SORTED_LINES = 140_000;

/** @param {string} cwd */
export function writeInputs(cwd) {
  fs.writeFileSync(path.join(cwd, "a.c"), "int main(void)\n{\n    return 0;\n}\n");
  fs.writeFileSync(path.join(cwd, "Makefile"), "all: a.o\n");
  fs.writeFileSync(path.join(cwd, "lines"), "\n".repeat(SORTED_LINES));
}

const OBJECT = "/usr/lib/x86_64-linux-gnu/crt1.o";
const PYTHON_THREAD =
  "import _thread, time; l = _thread.allocate_lock(); l.acquire(); " +
  "_thread.start_new_thread(lambda: (l.release(), time.sleep(999)), ()); l.acquire()";

/** @type {[string, Command, Dispute?][]} */
const DEBIAN = [
  ["ar", ["ar", "rcs", "a.a", OBJECT]],
  ["as", ["as", "/dev/null", "-o", "empty.o"]],
  ["bash", ["bash", "-c", 'words=(1 2 3); f() { echo "${words[@]}"; }; f']],
  ["date", ["date", "-d", "tomorrow"]],
  ["diff", ["diff", "-y", "a.c", "a.c"]],
  ["expr", ["expr", "abc", ":", String.raw`a\(.\)`]],
  ["find", ["find", "/usr/include/netinet", "-name", "*.h"]],
  [
    "gcc --version",
    ["gcc", "--version"],
    {
      cause: "it has libc free the environment, which points to two strings from `putenv`",
      flags: ["--run-libc-freeres=no"],
    },
  ],
  ["git grep, threaded", ["git", "grep", "--no-index", "--threads=2", "main", "a.c", "Makefile"]],
  ["grep", ["grep", "-E", "ma(in|x)", "a.c"]],
  ["ld", ["ld", "-r", OBJECT, "-o", "linked.o"]],
  ["ls", ["ls", "-l", "/usr/include/netinet"]],
  ["make", ["make", "--dry-run"]],
  ["objdump", ["objdump", "-d", OBJECT]],
  ["perl", ["perl", "-e", "my %lists = map { $_ => [1 .. 9] } 1 .. 999"]],
  ["pr", ["pr", "a.c"]],
  ["python3, threaded", ["/usr/bin/python3", "-S", "-c", PYTHON_THREAD]],
  ["ripgrep, threaded", ["rg", "--no-config", "-j2", "-c", "define", "/usr/include/netinet"]],
  ["sed", ["sed", "-E", String.raw`s/(a)(i)/\2\1/`, "a.c"]],
  ["sort, threaded", ["sort", "--parallel=2", "-S", "64M", "-o", "sorted", "lines"]],
  ["sqlite3 shell", ["sqlite3", ":memory:", "select count(*) from generate_series(1, 999)"]],
  ["tar", ["tar", "cf", "a.tar", "a.c"]],
  ["tsort", ["tsort", "/dev/null"]],
  ["xz, threaded", ["xz", "-T2", "-0", "--block-size=32K", "-kf", "lines"]],
];

/** @type {[string, Dispute?][]} A source in tests/programs/leaks, and its arguments. */
const SMALL = [
  ["a_cancelled_thread_loses_its_block.c"],
  ["a_fiber_keeps_its_blocks.c"],
  ["a_lost_mapped_block_keeps_nothing.c"],
  ["a_threads_argument_can_be_lost.c"],
  ["a_worker_can_exit.c"],
  ["an_ended_thread_keeps_nothing.c"],
  ["an_exception_skips_a_free.cc"],
  ["cached_stacks_keep_nothing.c"],
  ["cxx_hello_loses_nothing.cc"],
  ["every_size_can_be_lost.c 24"],
  ["frames_that_exit_keep_blocks.c exit"],
  ["fresh_blocks_keep_nothing.c malloc 5"],
  ["hello_loses_nothing.c"],
  ["late_frees_are_no_leak.cc"],
  ["libc_allocates_for_its_caller.c"],
  ["lists_and_cycles_are_lost_whole.c"],
  ["odd_pointers_keep_blocks.c"],
  ["openmp_workers_keep_nothing.c", { cause: "it misses a worker's block", bytes: 120_000 }],
  ["packed_pointers_keep_blocks.c", { cause: "it reads only aligned words", bytes: 77 }],
  ["protected_memory_keeps_blocks.c", { cause: "it does not read protected memory", bytes: 77 }],
  ["slack_keeps_blocks.c"],
  ["the_kernel_can_hold_a_pointer.c", { cause: "it does not ask the kernel", bytes: 77 }],
  ["threads_live_at_exit.c poll"],
  ["threads_live_at_exit.c spin"],
];

/** @type {LeakRow[]} */
export const LEAK_ROWS = [
  ...DEBIAN.map(([name, command, dispute]) => ({
    title: `Lost by ${name}`,
    command: () => command,
    dispute,
  })),
  ...SMALL.map(([line, dispute]) => {
    const [source, ...args] = line.split(" ");
    const flags = ["-O2", ...(source.startsWith("openmp") ? ["-fopenmp"] : [])];
    return {
      title: `Lost by ${line}`,
      command: () => [compile(`leaks/${source}`, { flags }), ...args],
      dispute,
    };
  }),
];
