// Shorthand for making a world and playing in it.
#ifndef DT_TESTS_PLAY_H
#define DT_TESTS_PLAY_H

#include "client.h"

// Creates a world, with a name of its own, from a whole document.
PRINTF_LIKE(2, 3) client *world_from(server *target, const char *document, ...);
// A world with a manual clock and these objects: "{'id':'a',…},{'id':'b',…}".
PRINTF_LIKE(2, 3) client *world_on(server *target, const char *objects, ...);
#define world_with(...) world_on(shared_server(), __VA_ARGS__)

// A new world from this one's export.
client *restored(const client *world);

// The same world as a player, or as a viewer with a NULL actor. The server needs a key.
client *as_role(const client *world, const char *role, const char *actor);

// Further members of the body are optional: press(world, "door", "ada", "'command':'%s'", id).
#define press(world, object, actor, ...) act(world, "press", object, actor, " " __VA_ARGS__)
#define cancel(world, object, actor, ...) act(world, "cancel", object, actor, " " __VA_ARGS__)
#define commit(world, object, actor, ...) act(world, "commit", object, actor, " " __VA_ARGS__)
#define arrive(world, object, actor, ...) act(world, "arrive", object, actor, " " __VA_ARGS__)
#define renew(world, object, actor, ...) act(world, "renew", object, actor, " " __VA_ARGS__)
PRINTF_LIKE(5, 6)
const answer *act(const client *world, const char *operation, const char *object, const char *actor,
                  const char *members, ...);

// These must succeed: set_state(world, "door", "'locked':true").
PRINTF_LIKE(3, 4)
const answer *set_state(const client *world, const char *object, const char *members, ...);
PRINTF_LIKE(3, 4)
const answer *set_actor(const client *world, const char *actor, const char *members, ...);
void advance(const client *world, int64_t ms);

// The object or run itself, without the envelope.
const answer *object_of(const client *world, const char *object);
const answer *run_of(const client *world, const char *run);
// The id of the run in an answer.
const char *run_id(const answer *got);

// The array of events since the world was made, or since this client last asked.
const answer *new_events(client *world);
// Those of them that have one of these types, such as "committed,ended". They stay new.
const answer *peek_events(const client *world, const char *types);
// Checks the new events in outline, each as its type and its actor, or its object if it has no
// actor: expect_story(world, "state:door committed:ada"). Returns them.
#define expect_story(world, story) expect_story_at(HERE, world, story)
const answer *expect_story_at(source_line where, client *world, const char *story);

#define expect_outcome(got, outcome) expect(got, "{'outcome':'%s'}", outcome)
#define expect_refused(got, reason) expect(got, "{'outcome':'refused','reason':'%s'}", reason)
#define expect_committed(got) expect_outcome(got, "committed")
// Gives the id of the run.
#define expect_started(got) run_id(expect_outcome(got, "started"))
#define expect_word(world, object, value) expect_object(world, object, "{'value':%d}", value)
#define expect_stage(world, run, stage) expect_run(world, run, "{'stage':'%s'}", stage)
#define expect_cancelled(world, run, reason) \
    expect_run(world, run, "{'stage':'ended','result':'cancelled','reason':'%s'}", reason)
#define expect_actor(world, actor, ...) \
    expect(part_at(call(world, "GET actors/%s", actor), "actor"), __VA_ARGS__)
#define expect_object(world, object, ...) expect(object_of(world, object), __VA_ARGS__)
#define expect_run(world, run, ...) expect(run_of(world, run), __VA_ARGS__)
#define expect_events(world, ...) expect(new_events(world), __VA_ARGS__)

#endif
