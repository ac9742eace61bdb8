/* The look of every page. Hues are Okabe and Ito's, which colour-blind readers tell apart; where
 * they carry meaning they also differ in lightness, dash or label, for printing in grey. */
#pragma once

#include "pdf/canvas.h"

enum {
    INK = 0x1b2430,
    MUTED = 0x596473,
    RULE = 0xc5ccd5,
    TRACK = 0xe4e8ed,
    PAPER_TINT = 0xf4f6f8,
    WHITE = 0xffffff,
    NAVY = 0x12355b,
    BLUE = 0x0072b2,
    SKY = 0x56b4e9,
    PALE_BLUE = 0xc9e2f3,
    GREEN = 0x007f5c,
    ORANGE = 0xe69f00,
    VERMILION = 0xc24a00,
    PURPLE = 0xcc79a7,
    YELLOW = 0xf0e442,
    GREY = 0x9aa4b1,
};

#define STYLE_TITLE ((struct style){FACE_BOLD, 17, INK})
#define STYLE_SECTION ((struct style){FACE_BOLD, 13.5, NAVY})
#define STYLE_HEADING ((struct style){FACE_BOLD, 10, NAVY})
#define STYLE_STRONG ((struct style){FACE_BOLD, 8.5, INK})
#define STYLE_BODY ((struct style){FACE_REGULAR, 8.5, INK})
#define STYLE_CELL ((struct style){FACE_REGULAR, 7.5, INK})
#define STYLE_NOTE ((struct style){FACE_REGULAR, 7.5, MUTED})
#define STYLE_TICK ((struct style){FACE_REGULAR, 6.5, MUTED})
#define STYLE_CODE ((struct style){FACE_MONO, 9, INK})

#define PEN_RULE ((struct pen){RULE, 0.5, SOLID})
#define PEN_GRID ((struct pen){TRACK, 0.5, SOLID})
#define PEN_LIMIT ((struct pen){VERMILION, 0.9, DASHED})

#define NODE_WIDE_MARK "†"
