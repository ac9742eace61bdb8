/* WRAP(TYPE, NAME, PARAMETER...) begins the function that the linker puts in the place of NAME,
 * for callers in other files. It may call the original as real_NAME. simulator.mk finds the names.
 */
#pragma once

#define WRAP(type, name, ...)                                                                      \
    __typeof__(name) real_##name __asm__("__real_" #name);                                         \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)
