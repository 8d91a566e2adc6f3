#include "cli/top_screen.h"

#include <curses.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/terminal.h"

enum {
    ESCAPE = 0x1b,
    DELETE = 0x7f,
    ESCAPE_DELAY_MS = 50,
    MAX_FILTER_BYTES = 200,
    UTF8_TAG_MASK = 0xc0,
    UTF8_CONTINUATION = 0x80,
    MIN_ROWS_FOR_FOOTER = TOP_LINE_ROWS + 2,
    ACCENT_PAIR = 1
};

struct top_screen {
    SCREEN *terminal;
    struct top_view *view;
    size_t first_row;
    bool has_colour;
    bool shows_help;
    bool edits_filter;
};

enum action {
    SHOW_TYPE,
    SORT,
    NEXT_THREAD,
    PREVIOUS_THREAD,
    FILTER,
    CLEAR,
    PAUSE,
    RESET,
    SCROLL,
    HELP,
    QUIT
};

static const struct key {
    int code;
    const char *name;  /* NULL to leave it out of the help. */
    const char *brief; /* NULL to leave it out of the footer. */
    const char *meaning;
    enum action action;
    int value; /* The type, or the number of rows. */
} keys[] = {
    {'q', "q", "quit", "quit", QUIT, 0},
    {'?', "?", "help", "show this help", HELP, 0},
    {'h', NULL, NULL, NULL, HELP, 0},
    {'c', "c", "cpu", "CPU time", SHOW_TYPE, TYPE_CPU},
    {'w', "w", "wall", "wall time: running and waiting", SHOW_TYPE, TYPE_WALL},
    {'a', "a", "alloc", "bytes allocated, freed or not", SHOW_TYPE, TYPE_ALLOC},
    {'l', "l", "live", "live heap, from the start of the process", SHOW_TYPE, TYPE_LIVE},
    {'s', "s", "sort", "sort by self or by total", SORT, 0},
    {'t', "t", "thread", "the next thread, costliest first", NEXT_THREAD, 0},
    {'T', "T", NULL, "the thread before", PREVIOUS_THREAD, 0},
    {'/', "/", "filter", "filter by function or file; Enter ends it", FILTER, 0},
    {ESCAPE, "Esc", NULL, "clear the filter and the thread", CLEAR, 0},
    {'p', "p", "pause", "pause the table, or go on; sampling continues", PAUSE, 0},
    {' ', NULL, NULL, NULL, PAUSE, 0},
    {'r', "r", NULL, "reset: count from now", RESET, 0},
    {KEY_DOWN, "Down", NULL, "scroll down", SCROLL, 1},
    {KEY_UP, "Up", NULL, "scroll up", SCROLL, -1},
};

struct top_screen *top_screen_new(struct top_view *view, struct error *error)
{
    setlocale(LC_CTYPE, "");
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal) {
        error_set(error, "cannot draw on a terminal of the kind '%s'", getenv("TERM"));
        error_advise(error, "Set TERM to one that is installed, such as xterm; or add `| cat` for "
                            "one table.");
        return NULL;
    }
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    struct top_screen *screen = memory_zeroed(1, sizeof *screen);
    *screen = (struct top_screen){.terminal = terminal, .view = view};
    screen->has_colour = terminal_has_colour(STDOUT_FILENO) && has_colors() &&
                         start_color() == OK && use_default_colors() == OK &&
                         init_pair(ACCENT_PAIR, COLOR_CYAN, -1) == OK;
    return screen;
}

void top_screen_free(struct top_screen *screen)
{
    if (!screen)
        return;
    endwin();
    delscreen(screen->terminal);
    free(screen);
}

static void erase_last_character(struct text *text)
{
    size_t length = text->length;
    while (length && ((unsigned char)text->bytes[--length] & UTF8_TAG_MASK) == UTF8_CONTINUATION)
        continue;
    text_truncate(text, length);
}

static void edit_filter(struct top_screen *screen, int code)
{
    struct text *filter = &screen->view->filter;
    screen->edits_filter = code != '\n' && code != KEY_ENTER && code != ESCAPE;
    if (code == ESCAPE)
        text_truncate(filter, 0);
    else if (code == KEY_BACKSPACE || code == DELETE || code == '\b')
        erase_last_character(filter);
    else if (code >= ' ' && code <= UCHAR_MAX && filter->length < MAX_FILTER_BYTES)
        text_add_bytes(filter, &(char){(char)code}, 1);
    top_view_arrange(screen->view);
}

static enum top_request obey(struct top_screen *screen, const struct key *key)
{
    struct top_view *view = screen->view;
    if (key->action != SCROLL && key->action != PAUSE)
        screen->first_row = 0;
    switch (key->action) {
    case SHOW_TYPE:
        view->query.type = (enum type_id)key->value;
        return TOP_FOLD;
    case SORT:
        view->sorts_by_total = !view->sorts_by_total;
        top_view_arrange(view);
        break;
    case NEXT_THREAD:
    case PREVIOUS_THREAD:
        top_view_step_thread(view, key->action == PREVIOUS_THREAD);
        return TOP_FOLD;
    case FILTER:
        screen->edits_filter = true;
        break;
    case CLEAR:
        view->tid = 0;
        text_truncate(&view->filter, 0);
        return TOP_FOLD;
    case PAUSE:
        top_view_set_paused(view, !view->is_paused);
        return view->is_paused ? TOP_DRAW : TOP_FOLD;
    case RESET:
        return TOP_RESET;
    case SCROLL:
        if (screen->first_row + (size_t)key->value < view->rows.count)
            screen->first_row += (size_t)key->value;
        break;
    case HELP:
        screen->shows_help = true;
        break;
    case QUIT:
        return TOP_QUIT;
    }
    return TOP_DRAW;
}

static enum top_request press(struct top_screen *screen, int code)
{
    if (code == KEY_RESIZE)
        return TOP_DRAW;
    if (screen->edits_filter) {
        edit_filter(screen, code);
    } else if (screen->shows_help) {
        screen->shows_help = false;
    } else {
        for (size_t i = 0; i < LENGTH_OF(keys); i++) {
            if (keys[i].code == code)
                return obey(screen, &keys[i]);
        }
    }
    return TOP_DRAW;
}

enum top_request top_screen_read_keys(struct top_screen *screen)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, 0) > 0 && input.revents & (POLLHUP | POLLERR | POLLNVAL))
        return TOP_QUIT;
    enum top_request most = TOP_NOTHING;
    for (int code; most != TOP_QUIT && (code = getch()) != ERR;) {
        enum top_request request = press(screen, code);
        most = request > most ? request : most;
    }
    return most;
}

/* Inserting, unlike adding, cuts a long line at the edge. */
static void put(int row, const struct text *line, attr_t style, bool is_accented)
{
    if (mvinsstr(row, 0, text_string(line)) != ERR && style != A_NORMAL)
        mvchgat(row, 0, -1, style, is_accented ? ACCENT_PAIR : 0, NULL);
}

static void draw_help(int rows, struct text *line)
{
    int row = 0;
    for (size_t i = 0; i < LENGTH_OF(keys) && row < rows; i++) {
        if (!keys[i].name)
            continue;
        text_truncate(line, 0);
        text_format(line, "%5s  %s", keys[i].name, keys[i].meaning);
        put(row++, line, A_NORMAL, false);
    }
}

static void draw_table(struct top_screen *screen, int rows, struct text *line)
{
    if (screen->first_row >= screen->view->rows.count)
        screen->first_row = 0;
    for (int row = 0; row < rows; row++) {
        size_t number = (size_t)row + (row >= TOP_LINE_ROWS ? screen->first_row : 0);
        if (!top_view_line(screen->view, number, line))
            return;
        attr_t style = row == TOP_LINE_HEADING ? A_REVERSE : A_NORMAL;
        put(row, line, row == TOP_LINE_TITLE ? A_BOLD : style, screen->has_colour);
    }
}

static void draw_footer(const struct top_screen *screen, int row, struct text *line)
{
    text_truncate(line, 0);
    if (screen->edits_filter) {
        text_add(line, "Filter: ");
        text_add_clean(line, text_string(&screen->view->filter), screen->view->filter.length);
        text_add(line, "_");
    } else if (screen->shows_help) {
        text_add(line, "Any key goes back.");
    } else {
        for (size_t i = 0; i < LENGTH_OF(keys); i++) {
            if (keys[i].brief)
                text_format(line, "%s:%s ", keys[i].name, keys[i].brief);
        }
    }
    put(row, line, A_REVERSE, false);
}

void top_screen_draw(struct top_screen *screen)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col))
        resizeterm(size.ws_row, size.ws_col);
    bool has_footer = LINES >= MIN_ROWS_FOR_FOOTER;
    struct text line = {0};
    erase();
    if (screen->shows_help)
        draw_help(LINES - has_footer, &line);
    else
        draw_table(screen, LINES - has_footer, &line);
    if (has_footer)
        draw_footer(screen, LINES - 1, &line);
    refresh();
    text_free(&line);
}
