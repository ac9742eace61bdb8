#include "common/plain.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8;

static void utf8_load(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static bool is_harmless(wchar_t c)
{
    bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
    bool reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !control && !reorders && c <= 0x10ffff;
}

/* The length of the character at `text`, or 0 for a broken byte. */
static size_t character_read(const char *text, wchar_t *c)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if ((unsigned char)*text < 0x80) {
        *c = (unsigned char)*text;
        return 1;
    }
    pthread_once(&once, utf8_load);
    locale_t before = uselocale(utf8);
    size_t length = mbrtowc(c, text, strnlen(text, 4), &(mbstate_t){0});
    uselocale(before);
    return length <= 4 ? length : 0;
}

char *plain_copy(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        wchar_t c = 0;
        size_t length = character_read(text, &c);
        bool keep = length && is_harmless(c);
        size_t written = keep ? length : 1;
        if (used + written >= size)
            break;
        memmove(out + used, keep ? text : "?", written);
        used += written;
        text += length ? length : 1;
    }
    out[used] = '\0';
    return out;
}

size_t plain_measure(const char *text, int *columns)
{
    wchar_t c = 0;
    size_t length = character_read(text, &c);
    *columns = 1;
    if (length <= 1)
        return 1;
    locale_t before = uselocale(utf8);
    int width = wcwidth(c);
    uselocale(before);
    /* A character newer than libc is most likely a wide one. */
    *columns = width < 0 ? 2 : width;
    return length;
}
