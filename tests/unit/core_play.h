// Playing a sandbox from cmocka. In JSON ' stands for ", and texts last until the next few calls.
#ifndef DT_TESTS_CORE_PLAY_H
#define DT_TESTS_CORE_PLAY_H

#include "sandbox_checks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Names the row or the seed that a failure is to print.
PRINTF(1) void play_case(const char *format, ...);
#define EXPECT(got, ...) play_expect(__FILE__, __LINE__, got, __VA_ARGS__)
#define EXPECT_THAT(condition) EXPECT((condition) ? "true" : #condition, "true")
#define EXPECT_PASS(check) play_expect(__FILE__, __LINE__, check, "no fault")
// NULL reads as "no fault".
PRINTF(4) void play_expect(const char *file, int line, const char *got, const char *format, ...);

// A world with a manual clock and these objects.
PRINTF(1) sandbox *play_objects(const char *format, ...);
// Returns the error's code, or "".
PRINTF(3) const char *play_apply(sandbox *box, bool prune, const char *format, ...);
// The audit, and that the log loads as the same world. Then destroys it.
void play_finish(sandbox *box);
// Loads the world again from its log, and catches up on the downtime.
sandbox *play_restart(sandbox *box, int64_t downtime_ms);

// Sends an operation and the members of its message. Returns the outcome, the reason and the cause,
// as in "cancelled lost cooldown", or the error's code.
PRINTF(3) const char *play(sandbox *box, const char *op, const char *format, ...);
PRINTF(3) const char *play_as_player(sandbox *box, const char *op, const char *format, ...);
// An operation that names only an object and an actor.
const char *play_on(sandbox *box, const char *op, const char *object, const char *actor);
void play_wait(sandbox *box, int64_t ms);

// The value and the phase, and its end if it has one, as in "1 busy 400". Or "gone".
const char *play_state(const sandbox *box, const char *object);
bool play_has_tag(sandbox *box, const char *actor, const char *tag);
// The events since the last story, as in "state:door cancelled:ada:released".
const char *play_story(sandbox *box);

// Runs the property under seeds from 1 to `count`, or under DETENT_SEED alone. DETENT_SEEDS sets
// another count.
void play_seeds(int count, void (*property)(void));
// From 0 to `count` - 1, by the seed.
int play_roll(int count);
double play_between(double low, double high);
#define PLAY_PICK(array) ((array)[play_roll((int)DT_COUNT(array))])

#endif
