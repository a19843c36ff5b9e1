#include "play.h"

#include <inttypes.h>

client *world_from(server *target, const char *document, ...) {
    static int worlds;
    va_list arguments;
    va_start(arguments, document);
    const char *filled = text_from(document, arguments);
    va_end(arguments);
    client *world = client_of(target, text("world-%d", ++worlds));
    world->cursor = string_at(expect_status(call(world, "PUT . %s", filled), 201, "{}"), "cursor");
    return world;
}

client *world_on(server *target, const char *objects, ...) {
    va_list arguments;
    va_start(arguments, objects);
    const char *filled = text_from(objects, arguments);
    va_end(arguments);
    return world_from(target, "{'settings':{'clock':'manual'},'objects':[%s]}", filled);
}

client *restored(const client *world) {
    const answer *document = expect(call(world, "GET export"), "{'schemaVersion':2}");
    client *copy = client_of(world->server, text("%s-copy", world->world));
    const answer *made = call_with_bytes(copy, "PUT", ".", document->body, document->size);
    copy->cursor = string_at(expect_status(made, 201, "{'findings':[]}"), "cursor");
    return copy;
}

client *as_role(const client *world, const char *role, const char *actor) {
    const char *subject = actor ? text(",'actor':'%s'", actor) : "";
    const answer *minted = call(world, "POST tokens {'role':'%s'%s}", role, subject);
    return with_token(world, string_at(minted, "token"));
}

const answer *act(const client *world, const char *operation, const char *object, const char *actor,
                  const char *members, ...) {
    va_list arguments;
    va_start(arguments, members);
    const char *further = text_from(members, arguments);
    va_end(arguments);
    further += strspn(further, " ");
    return call(world, "POST objects/%s/%s {%s%s%s}", object, operation,
                actor ? text("'actor':'%s'", actor) : "", actor && *further ? "," : "", further);
}

const answer *set_state(const client *world, const char *object, const char *members, ...) {
    va_list arguments;
    va_start(arguments, members);
    const char *filled = text_from(members, arguments);
    va_end(arguments);
    return expect(call(world, "POST objects/%s/state {%s}", object, filled), "{'outcome':'*'}");
}

const answer *set_actor(const client *world, const char *actor, const char *members, ...) {
    va_list arguments;
    va_start(arguments, members);
    const char *filled = text_from(members, arguments);
    va_end(arguments);
    return expect(call(world, "PUT actors/%s {%s}", actor, filled), "{'outcome':'*'}");
}

void advance(const client *world, int64_t ms) {
    expect(call(world, "POST clock {'advanceMs':%" PRId64 "}", ms), "{'now':'*'}");
}

const answer *object_of(const client *world, const char *object) {
    return part_at(call(world, "GET objects/%s", object), "object");
}

const answer *run_of(const client *world, const char *run) {
    return part_at(call(world, "GET runs/%s", run), "run");
}

const char *run_id(const answer *got) {
    return string_at(got, "run.id");
}

const answer *new_events(client *world) {
    if (!world->cursor) {
        FAIL("new_events needs a client that world_from made, or one with a cursor");
    }
    const answer *got = call(world, "GET events?after=%s&limit=10000", world->cursor);
    if (matches(got, "{'reset':true}")) {
        FAIL("the cursor %s was not honoured", world->cursor);
    }
    world->cursor = string_at(got, "cursor");
    return part_at(got, "events");
}

const answer *peek_events(const client *world, const char *types) {
    return part_at(call(world, "GET events?types=%s&after=%s", types, world->cursor), "events");
}

const answer *expect_story_at(source_line where, client *world, const char *story) {
    const answer *events = new_events(world);
    const char *told = "";
    for (size_t index = 0; index < length_at(events, ""); index++) {
        const answer *event = part_at(events, text("%zu", index));
        told = text("%s%s%s:%s", told, index ? " " : "", string_at(event, "type"),
                    string_at(event, json_at(event->json, "actor") ? "actor" : "object"));
    }
    if (strcmp(told, story) != 0) {
        fail_at(where, "expected the events: %s\n  but they were:     %s\n  in full: %.3000s",
                story, told, events->body);
    }
    return events;
}
