/* Any other plugin may set the locale of the process that we share, and with it how numbers are
 * read and written. So every way into our code, from Slurm, libc or a new thread, starts with
 * IN_C_LOCALE, which holds for the calling thread until the function returns. */
#pragma once

#include <locale.h>

#define IN_C_LOCALE                                                                                \
    locale_t host_locale __attribute__((cleanup(c_locale_leave), unused)) =                        \
        uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))

static inline void c_locale_leave(const locale_t *host)
{
    locale_t ours = uselocale(*host);
    if (ours != *host)
        freelocale(ours);
}
