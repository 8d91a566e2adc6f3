/* The families of flags that commands are put together from. */
#ifndef PROF_CLI_FLAGS_H
#define PROF_CLI_FLAGS_H

#include "cli/flag.h"

void flags_add_settings(struct flags *flags);
void flags_add_query(struct flags *flags);
void flags_add_output(struct flags *flags);
void flags_add_format(struct flags *flags);
void flags_add_page(struct flags *flags);
void flags_add_symbols(struct flags *flags);
void flags_add_common(struct flags *flags);
void flags_add_text_or_json(struct flags *flags); /* A --format with only those two. */
void flags_add_duration(struct flags *flags);
void flags_add_pid(struct flags *flags);
void flags_add_attach(struct flags *flags);
void flags_add_running(struct flags *flags);
void flags_add_results(struct flags *flags); /* Those of the last that need no command. */
void flags_add_pushing(struct flags *flags);
void flags_add_top(struct flags *flags);
void flags_add_ps(struct flags *flags);
void flags_add_doctor(struct flags *flags);
void flags_add_leaks(struct flags *flags);
void flags_add_diff(struct flags *flags);
void flags_add_compare(struct flags *flags);
void flags_add_http(struct flags *flags);
void flags_add_limit(struct flags *flags);
void flags_add_json(struct flags *flags); /* flags_add_text_or_json(), and --limit. */

void flags_add_serve(struct flags *flags);
void flags_add_store(struct flags *flags);

#endif
