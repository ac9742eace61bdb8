/* What the sampler has yet to write, kept in memory that its tasks' parent holds too. A step that
 * is killed outright takes its sampler along, and profit-rescue then writes this. */
#pragma once

#include "sampler/meter.h"

struct tail;

/* Takes over `fd`. On failure it returns NULL, which every other call accepts. */
struct tail *tail_open(int fd, const struct meter *meter);
void tail_close(struct tail *tail);

/* After each sample, and before recorder_tick(). */
void tail_keep(struct tail *tail, const struct meter *meter);

/* Tells how long it will be until the next sample, from which a rescue knows when it died. */
void tail_expect(struct tail *tail, double gap_s);

/* The tail gets every snapshot that is stored, and more in between. */
bool tail_wants_snapshot(const struct tail *tail, const struct meter *meter);
void tail_keep_snapshot(struct tail *tail, const struct meter *meter, const struct rows *rows);

/* Writes the tail in `fd` to its part. If the sampler lived until about `now_s`, also ends the step
 * with the wait status `status`, and with what its cgroups still tell. */
int tail_rescue(int fd, double now_s, int status, struct error *error);
