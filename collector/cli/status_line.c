#include "cli/status_line.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/terminal.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_OR_SCROLL "\033D"
#define UP "\033[A"
#define SCROLL_ROWS_TO "\033[1;%dr"
#define SCROLL_ALL_ROWS "\033[r"
#define CLEAR_ROW "\033[%d;1H\033[0m\033[2K"

enum { MIN_ROWS = 5, MIN_COLUMNS = 20 };

/* One write, so that the command's output cannot land in the middle. */
static void send_codes(struct text *codes)
{
    fputs(text_string(codes), stderr);
    text_free(codes);
}

static bool is_free_to_draw(struct winsize *size)
{
    struct termios modes;
    return terminal_is_capable(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
           tcgetattr(STDERR_FILENO, &modes) == 0 && modes.c_lflag & ICANON &&
           ioctl(STDERR_FILENO, TIOCGWINSZ, size) == 0 && size->ws_row >= MIN_ROWS &&
           size->ws_col >= MIN_COLUMNS;
}

void status_line_hide(struct status_line *line)
{
    if (!line->row)
        return;
    struct text codes = {0};
    text_format(&codes, SAVE_CURSOR SCROLL_ALL_ROWS CLEAR_ROW RESTORE_CURSOR, line->row);
    send_codes(&codes);
    line->row = 0;
}

void status_line_show(struct status_line *line, const char *text)
{
    struct winsize size = {0};
    bool can_draw = is_free_to_draw(&size);
    if (!can_draw || size.ws_row != line->row)
        status_line_hide(line);
    if (!can_draw)
        return;
    struct text codes = {0};
    if (!line->row)
        text_add(&codes, DOWN_OR_SCROLL UP);
    line->row = size.ws_row;
    text_format(&codes, SAVE_CURSOR SCROLL_ROWS_TO CLEAR_ROW "%.*s" RESTORE_CURSOR, line->row - 1,
                line->row, size.ws_col - 1, text);
    send_codes(&codes);
}
