/* What libFuzzer calls. An input's first line names a file, and the rest is that file's text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
