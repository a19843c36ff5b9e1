// What survives kill -9, from the log alone and from a checkpoint.
#include "blackbox.h"

#include <stdlib.h>

#define FILLER "{'id':'filler','preset':'toggle'}"

typedef enum recovery { FROM_LOG, FROM_CHECKPOINT, RECOVERY_COUNT } recovery;

#define EACH_RECOVERY(each) for (recovery each = FROM_LOG; (each) < RECOVERY_COUNT; (each)++)

static server *server_for(recovery way) {
    static server *servers[RECOVERY_COUNT];
    trying("recovery from %s", way == FROM_LOG ? "the log" : "a checkpoint");
    if (!servers[way]) {
        servers[way] = server_start(.flags = way == FROM_LOG ? "" : "--checkpoint-bytes 256");
    }
    return servers[way];
}

static long checkpoints(const client *world) {
    static const char name[] = "\ndetent_checkpoints_total ";
    const char *metrics = call(world, "GET /metrics")->body;
    expect_contains(metrics, name);
    return strtol(strstr(metrics, name) + strlen(name), NULL, 10);
}

// The second of two checkpoints has begun after the state under test.
static void crash(client *world, recovery way) {
    long wanted = way == FROM_CHECKPOINT ? checkpoints(world) + 2 : 0;
    const char *writes = repeated(40, "{'op':'set','object':'filler','value':#}", ",");
    for (int64_t deadline_ms = monotonic_ms() + PATIENCE_MS; checkpoints(world) < wanted;) {
        expect(call(world, "POST batch {'ops':[%s]}", writes),
               "{'results':[{'error':null},'...']}");
        retry_until(deadline_ms, "two checkpoints");
    }
    world->cursor = string_at(call(world, "GET ."), "cursor");
    server_restart(world->server);
}

static const char *printed(const client *world, const char *path, const char *member) {
    return part_at(call(world, "GET %s", path), member)->body;
}

TEST(objects_definitions_and_settings_are_as_they_were) {
    EACH_RECOVERY(way) {
        const char *level =
            "{'settings':{'clock':'manual','reachTolerance':7},'public':{'a':1.0},"
            "'presets':[{'id':'p','extends':'door','name':'P'}],"
            "'blockers':[{'id':'w','center':[50,0,0],'size':[2,99,99]}],'objects':[" FILLER ","
            "{'id':'door','preset':'p','position':[0,0,0],'tags':['t'],'custom':[1.0]},"
            "{'id':'gem','preset':'pickup','item':'g','mode':'destroy'},"
            "{'id':'latch','preset':'lever','wrap':false,'effects':[{'do':'disable',"
            "'target':'door','command':'use'}]}]}";
        client *world = world_from(server_for(way), "%s", level);
        advance(world, 10);
        expect_committed(press(world, "door", "ada"));
        expect_committed(press(world, "gem", "ada"));
        expect_committed(press(world, "latch", "ada"));
        expect(call(world, "PUT objects/single {'preset':'p','position':[0,0,0]}"), "{}");
        advance(world, 250);
        const char *const ids[] = {"door", "latch", "single"};
        const char *before[COUNT(ids)];
        for (size_t index = 0; index < COUNT(ids); index++) {
            before[index] = object_of(world, ids[index])->body;
        }
        crash(world, way);
        for (size_t index = 0; index < COUNT(ids); index++) {
            assert_string_equal(object_of(world, ids[index])->body, before[index]);
        }
        expect(call(world, "GET ."),
               "{'now':260,'settings':{'reachTolerance':7},'public':{'a':1}}");
        expect(call(world, "PUT .?prune=true %s", level), "{'objectCount':4}");
        expect_story(world, "");
        expect_refused(press(world, "gem", "ada"), "not_available");
        expect_refused(press(world, "single", "ada", "'pose':{'position':[99,0,0]}"),
                       "no_line_of_sight");
        expect(call(world, "PUT objects/later {'preset':'p'}"), "{'object':{'name':'P'}}");
        assert_string_equal(printed(world, "objects?tag=t", "objects.0.id"), "\"door\"");
    }
}

TEST(approach_and_input_are_lost_while_payloads_go_on) {
    EACH_RECOVERY(way) {
        client *world =
            world_on(server_for(way), FILLER
                     ",{'id':'walk','preset':'toggle','approach':{'spot':[0,0,0]}},"
                     "{'id':'hold','preset':'toggle','holdMs':100},{'id':'taps','preset':'toggle',"
                     "'taps':2},{'id':'coop','preset':'toggle','holdMs':100,'coop':{}},"
                     "{'id':'manual','preset':'toggle','requires':{'tag':'t'},"
                     "'payload':{'kind':'manual'}},{'id':'anim','preset':'toggle','payload':"
                     "{'kind':'montage','name':'M','durationMs':900,'commitAtMs':300}}");
        const char *lost[] = {
            expect_started(press(world, "walk", "a")), expect_started(press(world, "hold", "b")),
            expect_started(press(world, "taps", "c")), expect_started(press(world, "coop", "d")),
            expect_started(press(world, "coop", "e"))};
        const char *manual = expect_started(
            press(world, "manual", "f", "'tags':['t'],'override':{'cooldownMs':77}"));
        const char *anim = expect_started(press(world, "anim", "g"));
        crash(world, way);
        for (size_t index = 0; index < COUNT(lost); index++) {
            expect_cancelled(world, lost[index], "lost");
        }
        expect(peek_events(world, "cancelled"), "[{},{},{},{},{}]");
        expect_object(world, "coop", "{'value':0,'phase':'idle'}");
        expect_refused(press(world, "manual", "a", "'tags':['t']"), "in_use");
        expect_refused(press(world, "hold", "f"), "actor_busy");
        expect(commit(world, "manual", "f"),
               "{'outcome':'committed','run':{'id':'%s'},'object':{'phaseEnd':77}}", manual);

        advance(world, 300);
        crash(world, way);
        expect_run(world, anim, "{'stage':'finishing','stageEnd':900,'payload':{'name':'M'}}");
        advance(world, 5000);
        expect(expect_story(world, "state:anim ended:g"), "[{'value':1,'at':900},{}]");
    }
}

TEST(queue_places_and_turns_go_on) {
    EACH_RECOVERY(way) {
        client *world =
            world_on(server_for(way), FILLER ",{'id':'o','preset':'hold','claim':'queue'}");
        expect_outcome(press(world, "o", "holder"), "started");
        const char *first = run_id(press(world, "o", "zed"));
        const char *second = run_id(press(world, "o", "amy"));
        const char *third = run_id(press(world, "o", "max"));
        crash(world, way);
        expect_run(world, first, "{'stage':'turn','stageEnd':3000}");
        advance(world, 1000);
        crash(world, way);
        expect_run(world, first, "{'stage':'turn','stageEnd':3000}");
        expect_run(world, third, "{'stage':'queued','place':2}");
        advance(world, 2000);
        expect(press(world, "o", "amy"), "{'outcome':'started','run':{'id':'%s'}}", second);
    }
}

TEST(every_timer_fires_once_and_on_time) {
    EACH_RECOVERY(way) {
        client *world = world_on(
            server_for(way),
            FILLER ",{'id':'door','preset':'door','locked':true,'travelMs':100,'autoCloseMs':200,"
                   "'autoLockMs':400},{'id':'gem','preset':'pickup','respawnMs':250},"
                   "{'id':'bell','preset':'instant','cooldownMs':600,'effects':[{'do':'add_tag',"
                   "'tag':'rung','afterMs':700}]},{'id':'loot','preset':'instant','cooldownMs':900,"
                   "'cooldownPerActor':true,'cooldownScope':'command'}");
        set_state(world, "door", "'open':true,'locked':false");
        expect_committed(press(world, "gem", "ada"));
        expect_committed(press(world, "bell", "ada"));
        expect_committed(press(world, "loot", "ada"));
        crash(world, way);
        advance(world, 260);
        expect_events(world, "[{'at':100,'object':'door'},{'at':200,'value':0},"
                             "{'at':250,'object':'gem','phaseEnd':500}]");
        crash(world, way);
        expect(press(world, "loot", "ada"), "{'reason':'cooldown','retryAfterMs':640}");
        advance(world, 5000);
        expect_events(world,
                      "[{'at':300,'phase':'idle'},{'at':400,'value':2},{'at':500,"
                      "'object':'gem'},{'at':600,'object':'bell'},{'at':700,'tags':['rung']}]");
    }
}

TEST(tags_receipts_and_early_cancels_last_but_poses_do_not) {
    EACH_RECOVERY(way) {
        client *world =
            world_on(server_for(way), FILLER ",{'id':'o','preset':'toggle','item':'i'}");
        set_actor(world, "ada", "'tags':['key'],'pose':{'position':[0,0,0]}");
        const char *run = run_id(press(world, "o", "ada", "'requestId':'r'"));
        expect_refused(cancel(world, "o", "ada", "'press':'late'"), "no_run");
        crash(world, way);
        expect(call(world, "GET actors/ada"), "{'actor':{'tags':['key'],'pose':null}}");
        expect(press(world, "o", "ada", "'requestId':'r'"),
               "{'outcome':'committed','repeat':true,'item':'i','run':{'id':'%s'}}", run);
        expect_problem(press(world, "filler", "ada", "'requestId':'r'"), 422, "request_id_reused");
        expect_refused(press(world, "o", "ada", "'requestId':'late'"), "already_cancelled");
        advance(world, 300001);
        expect(press(world, "o", "ada", "'requestId':'r'"), "{'repeat':null,'object':{'value':0}}");
    }
}

TEST(an_old_cursor_replays_the_same_events_and_the_sequence_goes_on) {
    EACH_RECOVERY(way) {
        client *world = world_on(server_for(way), FILLER ",{'id':'o','preset':'door'}");
        const char *start = world->cursor;
        const char *path = text("events?objects=o&after=%s", start);
        expect_committed(press(world, "o", "ada"));
        const char *before = printed(world, path, "events");
        crash(world, way);
        assert_string_equal(printed(world, path, "events"), before);
        expect_committed(press(world, "o", "ada"));
        const answer *all =
            part_at(call(world, "GET events?limit=10000&after=%s", start), "events");
        expect(part_at(all, "-1"), "{'seq':%zu,'type':'committed'}", length_at(all, ""));
        expect(part_at(all, "-2"), "{'serial':3,'previous':1}");
    }
}

TEST(a_clean_stop_keeps_the_same_and_memory_keeps_nothing) {
    client *world = world_on(server_start(), FILLER);
    expect_committed(press(world, "filler", "ada"));
    server_stop(world->server);
    server_restart(world->server);
    expect_word(world, "filler", 1);

    world = world_on(server_start(.store = "memory"), FILLER);
    server_restart(world->server);
    expect_problem(call(world, "GET ."), 404, "unknown_world");
}

TEST(a_second_process_on_the_same_file_is_refused) {
    client *world = world_on(server_start(), FILLER);
    command_result second = run_detent(NULL, "serve --listen 127.0.0.1:0 --store %s/detent.db",
                                       world->server->directory);
    assert_int_equal(second.status, 1);
    assert_string_equal(second.out, "");
    expect_contains(second.err, "detent.db");
    expect_committed(press(world, "filler", "ada"));
}
