/* Putting text, bars and colours on the terminal. */
#include "cli/top/terminal.h"

#ifdef PMK_WITH_CURSES

#define NCURSES_WIDECHAR 1 /* which only glibc implies */
#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    USUAL = -1, /* the terminal's own colour */
    LOWEST_BLOCK = 0x2581
};

/* Colours of the 256-colour palette, then of the basic eight. */
typedef struct colouring {
    short rich, basic;
} colouring;

static const colouring palettes[THEME_NONE][STYLE_COUNT] = {
    [THEME_DARK] = {[STYLE_FAINT] = {244, USUAL},
                    [STYLE_BAR] = {31, COLOR_CYAN},
                    [STYLE_SELECTED] = {117, COLOR_CYAN},
                    [STYLE_ACCENT] = {117, COLOR_CYAN},
                    [STYLE_GOOD] = {114, COLOR_GREEN},
                    [STYLE_DOUBT] = {221, COLOR_YELLOW},
                    [STYLE_BAD] = {203, COLOR_RED},
                    {74, COLOR_CYAN},
                    {114, COLOR_GREEN},
                    {176, COLOR_MAGENTA},
                    {111, COLOR_BLUE}},
    [THEME_LIGHT] = {[STYLE_FAINT] = {243, USUAL},
                     [STYLE_BAR] = {24, COLOR_BLUE},
                     [STYLE_SELECTED] = {25, COLOR_BLUE},
                     [STYLE_ACCENT] = {25, COLOR_BLUE},
                     [STYLE_GOOD] = {28, COLOR_GREEN},
                     [STYLE_DOUBT] = {130, COLOR_MAGENTA},
                     [STYLE_BAD] = {160, COLOR_RED},
                     {25, COLOR_BLUE},
                     {28, COLOR_GREEN},
                     {90, COLOR_BLUE},
                     {30, COLOR_GREEN}},
    [THEME_AMBER] = {[STYLE_FAINT] = {137, USUAL},
                     [STYLE_BAR] = {172, COLOR_YELLOW},
                     [STYLE_SELECTED] = {214, COLOR_YELLOW},
                     [STYLE_ACCENT] = {214, COLOR_YELLOW},
                     [STYLE_GOOD] = {214, COLOR_YELLOW},
                     [STYLE_DOUBT] = {230, COLOR_WHITE},
                     [STYLE_BAD] = {203, COLOR_RED},
                     {214, COLOR_YELLOW},
                     {172, COLOR_YELLOW},
                     {214, COLOR_YELLOW},
                     {172, COLOR_YELLOW}},
};

static const attr_t emphases[STYLE_COUNT] = {
    [STYLE_STRONG] = A_BOLD,      [STYLE_FAINT] = A_DIM,   [STYLE_BAR] = A_REVERSE | A_BOLD,
    [STYLE_SELECTED] = A_REVERSE, [STYLE_ACCENT] = A_BOLD, [STYLE_BAD] = A_BOLD};

static attr_t looks[STYLE_COUNT];
static cchar_t bars[STYLE_COUNT][8]; /* ready made, since charts take thousands in each frame */
static bool unicode;

static cchar_t cell_of(enum style look, wchar_t letter)
{
    cchar_t cell;
    wchar_t string[] = {letter, 0};
    setcchar(&cell, string, looks[look] & ~A_COLOR, (short)PAIR_NUMBER(looks[look]), NULL);
    return cell;
}

const char *terminal_colourless(void)
{
    const char *refusal = getenv("NO_COLOR");
    if (refusal != NULL && *refusal != '\0')
        return "NO_COLOR is set";
    return has_colors() ? NULL : "the terminal has no colours";
}

void terminal_set_theme(enum theme chosen)
{
    static bool started;
    bool coloured = chosen != THEME_NONE && terminal_colourless() == NULL;
    unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (coloured && !started)
        started = start_color() == OK && use_default_colors() == OK;
    memcpy(looks, emphases, sizeof looks);
    for (int look = STYLE_FAINT; coloured && started && look < STYLE_COUNT; look++) {
        const colouring *colour = &palettes[chosen][look];
        init_pair((short)look, (short)(COLORS >= 256 ? colour->rich : colour->basic), USUAL);
        /* Grey is faint enough. */
        looks[look] = (looks[look] & ~(COLORS >= 256 ? A_DIM : 0)) | (attr_t)COLOR_PAIR(look);
    }
    for (enum style look = 0; look < STYLE_COUNT; look++) {
        for (int step = 0; step < 8; step++)
            bars[look][step] = cell_of(look, unicode ? LOWEST_BLOCK + step : L"_.-=+*%#"[step]);
    }
}

const char *terminal_symbol(const char *in_unicode, const char *ascii)
{
    return unicode ? in_unicode : ascii;
}

area terminal_begin_frame(void)
{
    erase();
    return (area){0, 0, LINES, COLS};
}

void terminal_show_frame(void)
{
    refresh();
}

/* Takes one character off the front of the text, and returns its width. */
static int next_letter(const char **text, wchar_t *letter)
{
    mbstate_t state = {0};
    if (**text >= ' ' && **text < 0x7F) {
        *letter = (wchar_t) * (*text)++;
        return 1;
    }
    size_t length = mbrtowc(letter, *text, strnlen(*text, MB_CUR_MAX), &state);
    bool valid = length > 0 && length <= MB_CUR_MAX;
    int width = valid ? wcwidth(*letter) : 0;
    *text += valid ? length : 1;
    if (width <= 0)
        *letter = L'?';
    return width > 0 ? width : 1;
}

int terminal_text_width(const char *text)
{
    int width = 0;
    for (wchar_t letter; *text != '\0';)
        width += next_letter(&text, &letter);
    return width;
}

static int put_run(int line, int column, int width, enum style look, const char *text)
{
    int used = 0;
    for (wchar_t letter; *text != '\0';) {
        int wide = next_letter(&text, &letter);
        if (used + wide > width)
            break;
        cchar_t cell = cell_of(look, letter);
        mvadd_wch(line, column + used, &cell);
        used += wide;
    }
    return used;
}

int terminal_text(int line, int column, int width, enum style look, const char *text)
{
    width = width < COLS - column ? width : COLS - column;
    if (terminal_text_width(text) <= width)
        return put_run(line, column, width, look, text);
    int used = put_run(line, column, width - 1, look, text);
    return used + put_run(line, column + used, width - used, look, terminal_symbol("…", ">"));
}

int terminal_paragraph(area within, enum style look, const char *text, bool draw)
{
    int line = 0;
    for (; *text != '\0' && line < within.height && within.width > 1; line++) {
        const char *rest = text;
        const char *next_line = NULL;
        int fitting = 0;
        int used = 0;
        for (wchar_t letter; *rest != '\0' && used <= within.width;) {
            const char *before = rest;
            int wide = next_letter(&rest, &letter);
            if (letter == L' ' || (next_line == NULL && used + wide > within.width)) {
                next_line = letter == L' ' ? rest : before;
                fitting = used;
            }
            used += wide;
        }
        if (used <= within.width || line + 1 == within.height || next_line == NULL) {
            if (draw)
                terminal_text(within.top + line, within.left, within.width, look, text);
            return line + 1;
        }
        if (draw)
            put_run(within.top + line, within.left, fitting, look, text);
        text = next_line;
    }
    return line;
}

void terminal_fill(int line, int column, int width, enum style look, const char *symbol)
{
    wchar_t letter;
    next_letter(&symbol, &letter);
    cchar_t cell = cell_of(look, letter);
    for (int at = 0; at < width; at++)
        mvadd_wch(line, column + at, &cell);
}

void terminal_bar(int line, int column, enum style look, int eighths)
{
    mvadd_wchnstr(line, column, &bars[look][eighths - 1], 1);
}

#endif
