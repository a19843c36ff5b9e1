#include "core_play.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_BYTES = 8192, TEXTS_KEPT = 16 };

static char current_case[512];
static uint64_t dice;

static char *next_text(void) {
    static char texts[TEXTS_KEPT][TEXT_BYTES];
    static size_t next;
    char *text = texts[next++ % TEXTS_KEPT];
    text[0] = '\0';
    return text;
}

PRINTF(2) static void append(char *text, const char *format, ...) {
    size_t size = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(text + size, TEXT_BYTES - size, format, arguments);
    va_end(arguments);
    MUST(size + (size_t)added < TEXT_BYTES);
}

// Declares `name`, the formatted text, which the caller frees.
#define FORMAT(name, format) \
    char *name = NULL; \
    va_list arguments; \
    va_start(arguments, format); \
    MUST(vasprintf(&(name), format, arguments) >= 0); \
    va_end(arguments)

// Takes the text over, and returns it between the other two with its quotes made double.
static dt_buffer as_json(const char *before, char *text, const char *after) {
    dt_buffer json = {0};
    dt_buffer_add_bytes(&json, dt_string(before));
    dt_buffer_add_bytes(&json, dt_string(text));
    dt_buffer_add_bytes(&json, dt_string(after));
    free(text);
    for (size_t i = 0; i < json.size; i++) {
        json.data[i] = (char)(json.data[i] == '\'' ? '"' : json.data[i]);
    }
    return json;
}

void play_case(const char *format, ...) {
    FORMAT(name, format);
    snprintf(current_case, sizeof current_case, "%s", name);
    free(name);
}

void play_expect(const char *file, int line, const char *got, const char *format, ...) {
    FORMAT(expected, format);
    got = got ? got : "no fault";
    bool is_equal = strcmp(got, expected) == 0;
    if (!is_equal) {
        print_error("%s\n     got: %s\nexpected: %s\n", current_case, got, expected);
    }
    free(expected);
    if (!is_equal) {
        _fail(file, line);
    }
}

static const char *apply(sandbox *box, bool prune, dt_buffer json) {
    sandbox_apply(box, dt_buffer_bytes(&json), prune);
    dt_buffer_free(&json);
    EXPECT_PASS(sandbox_audit(box));
    return dt_name(&dt_error_names, box->problem.error);
}

sandbox *play_objects(const char *format, ...) {
    FORMAT(objects, format);
    sandbox *box = sandbox_create();
    EXPECT(apply(box, false, as_json("{'settings':{'clock':'manual'},'objects':[", objects, "]}")),
           "%s", "");
    return box;
}

const char *play_apply(sandbox *box, bool prune, const char *format, ...) {
    FORMAT(document, format);
    return apply(box, prune, as_json("", document, ""));
}

void play_finish(sandbox *box) {
    EXPECT_PASS(sandbox_audit(box));
    EXPECT_PASS(sandbox_compare_load(box, sandbox_flush(box)));
    sandbox_destroy(box);
}

sandbox *play_restart(sandbox *box, int64_t downtime_ms) {
    sandbox *loaded = sandbox_load(sandbox_flush(box));
    MUST(loaded);
    int64_t now = dt_world_now(box->world);
    loaded->limits = box->limits;
    play_finish(box);
    sandbox_begin_term(loaded, now + downtime_ms);
    sandbox_catch_up(loaded, SIZE_MAX);
    return loaded;
}

static const char *send_members(sandbox *box, const char *op, char *members, bool trusted) {
    char opening[64];
    snprintf(opening, sizeof opening, "{'op':'%s',", op);
    dt_buffer json = as_json(opening, members, "}");
    bool ok = dt_decode_message(box->decoder, box->world, dt_buffer_bytes(&json), &box->request,
                                &box->problem) &&
              sandbox_decide(box, trusted);
    dt_buffer_free(&json);
    EXPECT_PASS(sandbox_audit(box));
    if (!ok) {
        return dt_name(&dt_error_names, box->problem.error);
    }
    const dt_result *result = &box->result;
    char *text = next_text();
    append(text, "%s%s%s%s%s", dt_name(&dt_outcome_names, result->outcome),
           result->reason ? " " : "", dt_name(&dt_reason_names, result->reason),
           result->cause ? " " : "", dt_name(&dt_reason_names, result->cause));
    return text;
}

const char *play(sandbox *box, const char *op, const char *format, ...) {
    FORMAT(members, format);
    return send_members(box, op, members, true);
}

const char *play_as_player(sandbox *box, const char *op, const char *format, ...) {
    FORMAT(members, format);
    return send_members(box, op, members, false);
}

const char *play_on(sandbox *box, const char *op, const char *object, const char *actor) {
    return play(box, op, "'object':'%s','actor':'%s'", object, actor);
}

void play_wait(sandbox *box, int64_t ms) {
    if (dt_world_settings(box->world)->clock == DT_CLOCK_MANUAL) {
        EXPECT(play(box, "advance", "'advanceMs':%" PRId64, ms), ms ? "changed" : "unchanged");
    } else {
        box->real_ms = dt_world_now(box->world) + ms;
        sandbox_catch_up(box, SIZE_MAX);
    }
}

const char *play_state(const sandbox *box, const char *object) {
    const dt_object *found = dt_world_object(box->world, dt_string(object));
    if (!found) {
        return "gone";
    }
    const dt_state *state = dt_object_state(found);
    char *text = next_text();
    append(text, "%d %s", state->value, dt_name(&dt_phase_names, state->phase));
    if (state->phase_end) {
        append(text, " %" PRId64, state->phase_end);
    }
    return text;
}

const char *play_story(sandbox *box) {
    char *text = next_text();
    dt_bytes records = dt_buffer_bytes(dt_world_log(box->world));
    dt_event event;
    for (dt_bytes record; dt_events_next(&records, &record);) {
        MUST(dt_event_decode(record, &event));
        dt_bytes subject = event.run.actor.size ? event.run.actor : event.object;
        append(text, "%s%s:%.*s", text[0] ? " " : "", dt_name(&dt_event_type_names, event.type),
               DT_PRINT(subject));
        if (event.type == DT_EVENT_CANCELLED) {
            append(text, ":%s", dt_name(&dt_reason_names, event.run.reason));
        }
    }
    sandbox_flush(box);
    return text;
}

static long setting(const char *name, long usual) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

void play_seeds(int count, void (*property)(void)) {
    long last = setting("DETENT_SEED", setting("DETENT_SEEDS", count));
    for (long seed = setting("DETENT_SEED", 1); seed <= last; seed++) {
        play_case("DETENT_SEED=%ld", seed);
        dice = (uint64_t)seed << 32;
        property();
    }
}

static uint64_t roll(void) {
    return dt_hash((dt_bytes){0}, ++dice);
}

int play_roll(int count) {
    return (int)(roll() % (uint64_t)count);
}

double play_between(double low, double high) {
    return low + (high - low) * (double)(roll() >> 11) * 0x1p-53;
}

bool play_has_tag(sandbox *box, const char *actor, const char *tag) {
    play(box, "get_actor", "'actor':'%s'", actor);
    return dt_items_contain(box->result.actor->tags, dt_string(tag));
}
