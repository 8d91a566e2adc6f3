/* The part of the SVG that needs no script: a heading, the warnings and the frames. */
#ifndef PROF_FORMATS_SVG_PICTURE_H
#define PROF_FORMATS_SVG_PICTURE_H

#include "analysis/fold.h"
#include "formats/format.h"

/* How one frame is shown. Starts as all zeros. */
struct svg_frame {
    struct text style;      /* Classes of web/svg.css. */
    struct text details;    /* Follows the name, under the pointer. */
    struct quantity amount; /* At the frame's right end, if there is room. */
};

struct svg_line {
    const char *style;
    char *text;
};

/* Fill in the first three, and then add a heading. */
struct svg_picture {
    const struct fold *fold;
    void (*describe)(const void *subject, uint32_t node, struct svg_frame *frame);
    const void *subject;
    ARRAY(struct svg_line) lines;
};

void svg_picture_add_heading(struct svg_picture *picture, const char *title, const char *headline,
                             const char *filter);
void svg_picture_add_warning(struct svg_picture *picture, const struct warning *warning);

/* Takes the text, and breaks it at spaces into as many lines as it needs. */
void svg_picture_add_lines(struct svg_picture *picture, const char *style, char *text);

/* Opens the svg element, which the caller closes. Frees the lines. */
void svg_picture_write(FILE *out, struct svg_picture *picture);

#endif
