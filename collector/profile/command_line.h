/* A process's arguments as one line that is fit to share. */
#ifndef PROF_PROFILE_COMMAND_LINE_H
#define PROF_PROFILE_COMMAND_LINE_H

#include "base/text.h"

/* Each argument ends in a zero byte, though the last need not. Adds them, quoted for a shell. */
void command_line_format(struct text *line, const char *arguments, size_t length,
                         bool show_secrets);

/* Masks the secrets in such arguments. */
void command_line_mask(struct text *arguments);

/* For a stored line of command_line_format(), whose writer may have known fewer kinds of secret.
 * NULL if there is nothing more to mask. The caller frees the result. */
char *command_line_mask_again(const char *line);

/* Adds the word, in single quotes if a shell needs them. */
void command_line_quote(struct text *line, const char *word);

#endif
