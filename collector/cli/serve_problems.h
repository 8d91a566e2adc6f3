/* What a running `prof serve` says on stderr. */
#ifndef PROF_CLI_SERVE_PROBLEMS_H
#define PROF_CLI_SERVE_PROBLEMS_H

#include "base/error.h"

/* For any thread. A problem that lasts is said once a minute, and a flood of them is cut short. */
void serve_say_problem(const struct error *problem);

#endif
