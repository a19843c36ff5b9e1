// A wrong request, or one past a limit, names its cause and writes no record.
#include "core_play.h"

#include <stdio.h>

#define LIMIT(member, value) offsetof(dt_limits, member), value
#define USUAL LIMIT(worlds, 1)
#define POSE "'pose':{'position':[0,0,0]}"
#define TEN_BYTES "0123456789"
#define GIVES_A_TAG "'override':{'effects':[{'do':'add_tag','tag':'" TEN_BYTES "'}]}"

// Ada has a tag, a cooldown and a receipt, and the consumer has yet to hear of her gem.
static sandbox *lived_in(void) {
    sandbox *box = play_objects(
        "{'id':'chest','preset':'instant','item':'gem','cooldownMs':9,'cooldownPerActor':true,"
        "'variants':[{'effects':[{'do':'add_tag','tag':'rich'}]}]},"
        "{'id':'valve','preset':'hold','points':[{'id':'top','position':[0,0,0]}]},"
        "{'id':'bell','preset':'instant'},{'id':'gone','preset':'instant'}");
    play(box, "ack", "'consumer':'bank'");
    play(box, "remove", "'object':'gone'");
    EXPECT(play(box, "press", "'object':'chest','actor':'ada','requestId':'r'"), "committed");
    play_wait(box, 1);
    sandbox_flush(box);
    return box;
}

typedef struct row {
    size_t limit;
    int64_t value;
    const char *op; // Or NULL for a document.
    const char *json;
    const char *error;
    const char *cause; // Words of the detail.
} row;

// clang-format off
static const row rows[] = {
    {USUAL, "get", "'object':'nothing'", "unknown_object", "no object 'nothing'"},
    {USUAL, "set", "'object':'gone','value':1", "unknown_object", "destroyed"},
    {USUAL, "commit", "'object':'gone','actor':'ada'", "unknown_object", "destroyed"},
    {USUAL, "cancel", "'object':'nothing','actor':'ada'", "unknown_object", "nothing"},
    {USUAL, "set", "'object':'bell','value':1,'locked':true", "unknown_field", "door"},
    {USUAL, "press", "'object':'valve'", "missing_field", "actor"},
    {USUAL, "renew", "'object':'valve'", "missing_field", "actor"},
    {USUAL, "press", "'object':'valve','actor':'bob','command':'kick'", "unknown_command", "kick"},
    {USUAL, "press", "'object':'valve','actor':'bob','point':'side'", "unknown_point", "side"},
    {USUAL, "press", "'object':'valve','actor':'ada','requestId':'r'", "request_id_reused", "'r'"},
    {USUAL, "get_run", "'run':'000000000000-1'", "unknown_run", "retry window"},
    {USUAL, "ack", "'consumer':'bank','cursor':'soon'", "bad_cursor", "soon"},
    {USUAL, "ack", "'consumer':'bank','cursor':'000000000000.1'", "foreign_cursor", "history"},
    {USUAL, NULL, "{'settings':{'clock':'real'},'public':1}", "clock_fixed", "manual"},
    {LIMIT(consumers, 1), "ack", "'consumer':'audit'", "limit_reached", "--max-consumers"},
    {LIMIT(objects, 4), "spawn", "'object':'new','preset':'door'", "limit_reached", "--max-objects"},
    {LIMIT(objects, 4), NULL, "{'public':1,'objects':[{'id':'new','preset':'door'}]}", "too_large", "--max-objects"},
    {LIMIT(objects, 4), NULL, "{'public':1,'destroyed':['new']}", "too_large", "--max-objects"},
    {LIMIT(timers, 1), "press", "'object':'bell','actor':'bob'", "limit_reached", "--max-timers"},
    {LIMIT(timers, 1), NULL, "{'timers':[{'kind':'travel','object':'bell','inMs':1},{'kind':'cooldown','object':'bell','inMs':1}]}", "too_large", "--max-timers"},
    {LIMIT(actors, 1), "press", "'object':'valve','actor':'bob'", "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "press", "'object':'chest','actor':'bob'", "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "press", "'object':'bell','actor':'bob'," POSE, "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "commit", "'object':'bell','actor':'bob'," POSE, "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "focus", "'actor':'bob'," POSE, "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "actor", "'actor':'bob'," POSE, "limit_reached", "--max-actors"},
    {LIMIT(actors, 1), "actor", "'actor':'bob','tags':['t']", "limit_reached", "--max-actors"},
    {LIMIT(entry_bytes, 12), "actor", "'actor':'bob','tags':['" TEN_BYTES "']", "too_large", "--max-entry-bytes"},
    {LIMIT(entry_bytes, 13), "actor", "'actor':'ada','addTags':['" TEN_BYTES "']", "too_large", "--max-entry-bytes"},
    {LIMIT(entry_bytes, 6), "press", "'object':'chest','actor':'bob'", "too_large", "--max-entry-bytes"},
    {LIMIT(entry_bytes, 13), "press", "'object':'bell','actor':'ada'," GIVES_A_TAG, "too_large", "--max-entry-bytes"},
    {LIMIT(actors, 1), "press", "'object':'bell','actor':'bob'," GIVES_A_TAG, "limit_reached", "--max-actors"},
    {LIMIT(receipt_bytes, 1), "press", "'object':'bell','actor':'bob','requestId':'s'", "limit_reached", "--max-receipt-bytes"},
    {LIMIT(receipt_bytes, 1), "cancel", "'object':'bell','actor':'bob','press':'s'", "limit_reached", "--max-receipt-bytes"},
};
// clang-format on

static void an_error_names_its_cause_and_changes_nothing(void **state) {
    (void)state;
    for (const row *r = rows; r < rows + DT_COUNT(rows); r++) {
        play_case("%s", r->json);
        sandbox *box = lived_in();
        memcpy((char *)&box->limits + r->limit, &r->value, sizeof r->value);
        EXPECT(r->op ? play(box, r->op, "%s", r->json) : play_apply(box, false, "%s", r->json),
               "%s", r->error);
        EXPECT(strstr(box->problem.detail, r->cause) ? r->cause : box->problem.detail, "%s",
               r->cause);
        EXPECT_THAT(dt_world_log(box->world)->size == 0);
        EXPECT_THAT(dt_world_describe(box->world).actor_count == 1);
        play_finish(box);
    }
}

static void a_world_at_its_limits_still_serves_what_needs_no_room(void **state) {
    (void)state;
    play_case("at the limits");
    sandbox *box = lived_in();
    box->limits.actors = box->limits.receipt_bytes = 1;
    box->limits.objects = 4;
    EXPECT(play_on(box, "press", "bell", "bob"), "committed");
    EXPECT(play(box, "press", "'object':'chest','actor':'ada','requestId':'r'"), "committed");
    EXPECT_THAT(box->result.repeat);
    EXPECT(play_on(box, "press", "valve", "ada"), "started");
    EXPECT(play_on(box, "cancel", "valve", "ada"), "cancelled released");
    EXPECT(play_on(box, "cancel", "valve", "ada"), "refused no_run");
    EXPECT(play(box, "spawn", "'object':'gone','preset':'door'"), "changed");
    EXPECT(play_apply(box, true, "{'objects':[{'id':'new','preset':'door'}]}"), "%s", "");
    EXPECT_THAT(dt_world_describe(box->world).object_count == 2);
    play_finish(box);
}

static void an_idle_world_gives_back_its_receipts_and_poses(void **state) {
    (void)state;
    play_case("idle");
    sandbox *box = sandbox_create();
    box->limits.retry_window_ms = 5000;
    play_apply(box, false, "{'objects':[{'id':'it','preset':'hold'}]}");
    EXPECT_THAT(dt_world_next_deadline(box->world) == DT_NEVER);
    size_t weight = dt_world_weight(box->world);
    play(box, "press", "'object':'it','actor':'ada','requestId':'r'," POSE);
    EXPECT_THAT(dt_world_next_deadline(box->world) == 1000);
    play_wait(box, 1000);
    EXPECT_THAT(dt_world_weight(box->world) > weight);
    for (int wakes = 0; dt_world_next_deadline(box->world) != DT_NEVER; wakes++) {
        EXPECT_THAT(wakes < 2 && dt_world_next_deadline(box->world) > 5000);
        play_wait(box, dt_world_next_deadline(box->world) - dt_world_now(box->world));
    }
    EXPECT_THAT(box->commons.receipt_bytes == 0);
    play_wait(box, 30000);
    play(box, "time", "%s", "");
    EXPECT_THAT(dt_world_weight(box->world) == weight);
    play_finish(box);
}

static void an_advance_stops_after_100000_timers(void **state) {
    (void)state;
    play_case("a blinking lamp");
    sandbox *box =
        play_objects("{'id':'it','preset':'toggle','effects':["
                     "{'on':'changed','when':{'equals':1},'do':'set','value':0,'afterMs':1},"
                     "{'on':'changed','when':{'equals':0},'do':'set','value':1,'afterMs':1}]}");
    play_on(box, "press", "it", "ada");
    play_wait(box, 1000000);
    EXPECT_THAT(dt_world_next_deadline(box->world) == dt_world_now(box->world));
    EXPECT_THAT(sandbox_catch_up(box, SIZE_MAX) == DT_DONE);
    EXPECT_THAT(dt_world_now(box->world) == 100000);
    EXPECT(play_state(box, "it"), "1 idle");
    sandbox_checkpoint(box, INT32_MAX);
    play_finish(box);
}

static void a_chain_of_effects_needs_no_deep_stack(void **state) {
    (void)state;
    enum { LINKS = 5000 };
    play_case("a chain");
    sandbox *box = play_objects("%s", "");
    for (int i = 0; i < LINKS; i++) {
        char message[160];
        int size = snprintf(message, sizeof message,
                            "{\"op\":\"spawn\",\"object\":%d,\"preset\":\"toggle\",\"effects\":["
                            "{\"on\":\"changed\",\"do\":\"set\",\"value\":1,\"target\":%d}]}",
                            i, (i + 1) % LINKS);
        EXPECT_THAT(sandbox_send(box, (dt_bytes){message, (size_t)size}, true));
    }
    sandbox_flush(box);
    EXPECT(play_on(box, "press", "0", "ada"), "committed");
    int events = 0;
    dt_bytes records = dt_buffer_bytes(dt_world_log(box->world));
    for (dt_bytes record; dt_events_next(&records, &record); events++) {
        dt_event event;
        EXPECT_THAT(dt_event_peek(record, &event) && event.opens == (events == 0));
        EXPECT_THAT(event.type == (events < LINKS ? DT_EVENT_STATE : DT_EVENT_COMMITTED));
    }
    EXPECT_THAT(events == LINKS + 1);
    sandbox_destroy(box);
}

static void a_press_is_turned_away_only_if_it_could_add_tags_past_the_limit(void **state) {
    (void)state;
    play_case("room for two tags");
    sandbox *box = play_objects(
        "{'id':'it','preset':'instant','commands':[{'id':'look'},"
        "{'id':'a','effects':[{'do':'add_tag','tag':'a'},{'do':'add_tag','tag':'a'}]},"
        "{'id':'b','effects':[{'do':'add_tag','tag':'b','afterMs':9}]},"
        "{'id':'c','effects':[{'do':'add_tag','tag':'c'}]},"
        "{'id':'swap','effects':[{'do':'add_tag','tag':'c'},{'do':'remove_tag','tag':'a'}]}]}");
    static const struct {
        int64_t limit;
        const char *command, *answer;
    } goes[] = {{8, "b", "committed"}, {8, "a", "committed"},    {8, "c", "too_large"},
                {1, "a", "committed"}, {1, "look", "committed"}, {1, "swap", "committed"}};
    for (size_t i = 0; i < DT_COUNT(goes); i++) {
        box->limits.entry_bytes = goes[i].limit;
        EXPECT(play(box, "press", "'object':'it','actor':'ada','command':'%s'", goes[i].command),
               "%s", goes[i].answer);
    }
    play_finish(box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_names_its_cause_and_changes_nothing),
        cmocka_unit_test(a_world_at_its_limits_still_serves_what_needs_no_room),
        cmocka_unit_test(an_idle_world_gives_back_its_receipts_and_poses),
        cmocka_unit_test(an_advance_stops_after_100000_timers),
        cmocka_unit_test(a_chain_of_effects_needs_no_deep_stack),
        cmocka_unit_test(a_press_is_turned_away_only_if_it_could_add_tags_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
