/* Writes the same small records to a file in two ways: with a system call for each, and gathered
 * by stdio into large writes. The file is in the current folder and has no name. */
#include "kernels/kernel.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RECORD_VALUES = 8,
    BUFFER_BYTES = 1 << 20
};

struct output {
    FILE *file;
    long records;
    long step;
};

static void records_write(void *data, long steps)
{
    struct output *output = data;
    for (long i = 0; i < steps; i++) {
        output->step++;
        if (fseek(output->file, 0, SEEK_SET) != 0)
            err(EXIT_FAILURE, "cannot write");
        for (long number = 0; number < output->records; number++) {
            double record[RECORD_VALUES] = {(double)(output->step + number)};
            if (fwrite(record, sizeof(record), 1, output->file) != 1)
                err(EXIT_FAILURE, "cannot write");
        }
    }
}

static double records_check(struct output *output)
{
    double error = 0;
    rewind(output->file);
    for (long number = 0; number < output->records; number++) {
        double record[RECORD_VALUES];
        if (fread(record, sizeof(record), 1, output->file) != 1)
            errx(EXIT_FAILURE, "cannot read record %ld back", number);
        error = kernel_worst(error, record[0], (double)(output->step + number));
    }
    return error;
}

int main(int argc, char **argv)
{
    struct kernel kernel = {.name = "records",
                            .about = "Writes N records of 64 bytes to a temporary file here.",
                            .variants = (const char *const[]){"unbuffered", "buffered", NULL},
                            .size = 100000,
                            .size_max = 10000000000,
                            .seconds = 2};
    kernel_parse(&kernel, argc, argv);
    char name[] = "records-XXXXXX";
    int descriptor = mkstemp(name);
    if (descriptor < 0 || unlink(name) != 0)
        err(EXIT_FAILURE, "cannot make a file in the current folder");
    struct output output = {.file = fdopen(descriptor, "w+"), .records = kernel.size};
    static char buffer[BUFFER_BYTES];
    if (!output.file ||
        setvbuf(output.file, buffer, kernel.variant ? _IOFBF : _IONBF, sizeof(buffer)) != 0)
        err(EXIT_FAILURE, "cannot open the file");

    kernel_repeat(&kernel, records_write, &output);
    struct kernel_result result = {.bytes = sizeof(double) * RECORD_VALUES * (double)kernel.size,
                                   .error = records_check(&output)};
    fclose(output.file);
    return kernel_report(&kernel, result);
}
