/* Builds a file of the source tree into the program. */
#pragma once

/* Declares `const char name[]`, the file's text. Write it on one line, from the first column: the
 * build finds the dependency there. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");       \
    extern const char(name)[] __attribute__((visibility("hidden")))
