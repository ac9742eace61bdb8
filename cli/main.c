/* The `profit` command: finds the subcommand, and prints its error. */
#include "cli/cli.h"
#include "common/plain.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int, char **, struct error *);
    const char *summary;
} commands[] = {
#define COMMAND(name, function, summary) {name, function, summary},
#include "cli/commands.def"
#undef COMMAND
    {NULL, NULL, NULL},
};

static void help_print(FILE *out)
{
    fputs("Usage: profit COMMAND [OPTION]...\n"
          "Says what a job used, what it wasted, and what to change.\n\n",
          out);
    for (const struct command *command = commands; command->name; command++)
        if (command->summary)
            fprintf(out, "  %-10s %s\n", command->name, command->summary);
    fputs("\n`profit COMMAND --help` says more, and `profit --version` gives the version.\n\n"
          "Example:\n"
          "  sbatch --profit-report job.sh    # leaves profit-1234.pdf, .txt and .sqlite\n"
          "  profit report 1234\n",
          out);
}

static int dispatch(int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        help_print(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        help_print(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(name, "--version")) {
        puts("profit " PROFIT_VERSION);
        return EXIT_SUCCESS;
    }
    opterr = 0;
    for (const struct command *command = commands; command->name; command++)
        if (!strcmp(name, command->name))
            return command->run(argc - 1, argv + 1, error);
    error_set(error, "unknown command '%s'; `profit --help` lists them", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    struct error error = {""};
    int status = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error.text[0]) {
        error_errno(&error, "cannot write to standard output");
        status = EXIT_FAILURE;
    }
    char line[sizeof error.text];
    if (error.text[0])
        fprintf(stderr, "profit: %s\n", plain_copy(line, sizeof line, error.text));
    return status;
}
