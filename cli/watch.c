/* `profit watch`: a live view. It only reads what the job's samplers have written anyway. */
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "common/plain.h"
#include "common/units.h"
#include "launch/clock.h"
#include "text/text.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* However large the job, watching it takes a tenth of a core at most. */
#define REST_PER_WORK 9

static const char help[] =
    "Usage: profit watch [--interval SECONDS] [--once] JOB\n"
    "Shows a running job's use, its trends and the findings so far, until the job\n"
    "ends or you press Ctrl-C. The job is not disturbed.\n\n"
    "  -n, --interval SECONDS  time between updates (default 2)\n"
    "      --once              show one view and exit\n\n"
    "Example:\n"
    "  profit watch 1234\n";

struct watch {
    const char *job;
    double interval_s;
    bool once;
    size_t views;
};

/* Draws over the last view, which does not flicker as clearing would, and never scrolls. */
static int screen_draw(struct report *report, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *view = open_memstream(&text, &size);
    if (!view)
        return error_errno(error, "cannot draw");
    text_write_live(report, output_wants_colour(stdout), view);
    fclose(view);
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    /* Lines too long for the window are cut by the terminal, and not wrapped. */
    fputs("\033[H\033[?7l", stdout);
    char *rest = text;
    for (int row = 1; rest && *rest && row != window.ws_row; row++)
        printf("\033[K%s\n", strsep(&rest, "\n"));
    fputs("\033[?7h\033[J", stdout);
    free(text);
    return 0;
}

/* Returns 1 while the job runs, 0 once it has ended, or -1. */
static int view_show(struct watch *watch, const struct judge *judge, struct error *error)
{
    struct report *report = judge_job(judge, watch->job, error);
    if (!report && watch->views) {
        /* A job's parts go when its report is written, and that may lie in any folder. */
        char line[sizeof error->text];
        printf("\nThe job can no longer be followed. If it has ended, its report is beside its\n"
               "output. (%s)\n",
               plain_copy(line, sizeof line, error->text));
        *error = (struct error){""};
        return 0;
    }
    if (!report)
        return -1;
    int status = 0;
    if (output_is_screen(stdout) && !watch->once) {
        /* What was on the screen scrolls away first, and so is kept. */
        struct winsize window = {0};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        for (int row = 1; !watch->views && row < window.ws_row; row++)
            putchar('\n');
        status = screen_draw(report, error);
    } else {
        fputs(watch->views ? "\n" : "", stdout);
        text_write_live(report, output_wants_colour(stdout), stdout);
    }
    watch->views++;
    const char *state = report_text(report, "job.state");
    if (status == 0 && (status = report_check(report, error)) == 0)
        status = state && !strcmp(state, "RUNNING");
    report_close(report);
    return status;
}

static int views_show(struct watch *watch, const struct judge *judge, struct error *error)
{
    for (;;) {
        double start_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID);
        int status = view_show(watch, judge, error);
        if (status <= 0 || watch->once || fflush(stdout) != 0)
            return status;
        double work_s = clock_read_s(CLOCK_PROCESS_CPUTIME_ID) - start_s;
        double whole_s, part_s = modf(fmax(watch->interval_s, REST_PER_WORK * work_s), &whole_s);
        nanosleep(&(struct timespec){(time_t)whole_s, (long)(part_s * 1e9)}, NULL);
    }
}

int watch_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"interval", required_argument, NULL, 'n'},
                                            {"once", no_argument, NULL, '1'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct watch watch = {.interval_s = 2};
    for (int option; (option = getopt_long(argc, argv, ":n:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (option == '1') {
            watch.once = true;
        } else if (option != 'n') {
            return cli_bad_option(option, argv, error);
        } else if (units_parse_number(optarg, &watch.interval_s, error) < 0 ||
                   watch.interval_s < 0.1 || watch.interval_s > 3600) {
            error_set(error, "--interval takes seconds from 0.1 to 3600, not '%s'", optarg);
            return EXIT_USAGE;
        }
    }
    if (argc - optind != 1) {
        error_set(error, "watch takes one job id; see `profit watch --help`");
        return EXIT_USAGE;
    }
    watch.job = argv[optind];
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    int status = views_show(&watch, &judge, error);
    judge_close(&judge);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
