// The end of a match: closing, revoking, stranded loot and its metrics, and searching history.
#include "gauges.h"
#include "standing.h"

#include <stdlib.h>

#define RACK "{'id':'rack','preset':'instant','item':'sword'}"
#define CRANK "{'id':'crank','preset':'hold','holdMs':100,'claim':'queue'}"

TEST(a_closed_world_refuses_new_presses_and_lets_runs_finish) {
    client *world = world_with(RACK "," CRANK ",{'id':'pump','preset':'instant','taps':2},"
                                    "{'id':'lift','preset':'hold','holdMs':100,'coop':{'min':2}}");
    expect_committed(press(world, "rack", "di", "'requestId':'r'"));
    expect_started(press(world, "crank", "ada"));
    expect_outcome(press(world, "crank", "bo"), "queued");
    expect_started(press(world, "pump", "cy"));
    expect_started(press(world, "lift", "ed"));
    new_events(world);
    expect(call(world, "POST close"), "{'outcome':'changed','runs':4}");
    expect_events(world, "[{'type':'world'}]");
    expect(call(world, "GET ."), "{'closed':true}");

    expect_refused(press(world, "rack", "di"), "not_available");
    expect_refused(press(world, "rack", "bo"), "not_available");
    expect_refused(press(world, "crank", "di"), "not_available");
    expect_refused(press(world, "lift", "di"), "not_available");
    expect(call(world, "POST objects/rack/surface {'actor':'di'}"),
           "{'surface':{'commands':[{'usable':false,'reason':'not_available'}]}}");
    expect(press(world, "rack", "di", "'requestId':'r'"), "{'outcome':'committed','repeat':true}");

    expect_committed(press(world, "pump", "cy"));
    expect_outcome(cancel(world, "lift", "ed"), "cancelled");
    advance(world, 100);
    expect_started(press(world, "crank", "bo"));
    advance(world, 100);
    expect(peek_events(world, "committed"), "[{'actor':'cy'},{'actor':'ada'},{'actor':'bo'}]");
    expect(call(world, "POST close"), "{'outcome':'unchanged','runs':0}");
    expect(call(world, "POST batch {'ops':[{'op':'open'},{'op':'press','object':'rack','actor':"
                       "'di'}]}"),
           "{'results':[{'outcome':'changed'},{'outcome':'committed'}]}");
    expect(call(world, "GET ."), "{'closed':false}");
}

TEST(a_touch_waits_until_the_world_is_opened) {
    client *world = world_with("{'id':'coin','preset':'pickup','position':[0,0,0],'touch':true,"
                               "'area':{'radius':100}}");
    call(world, "POST close");
    stand(world, "ada", 0, 0);
    expect_events(world, "[{'type':'world'},{'type':'entered'}]");
    call(world, "POST open");
    expect(peek_events(world, "committed"), "[{'actor':'ada'}]");
}

TEST(closing_and_revoking_outlast_a_kill_a_checkpoint_an_apply_and_an_export) {
    server *own = server_start(.key = "0123456789-0123456789-0123456789",
                               .flags = "--checkpoint-bytes 256 --history-events 1");
    client *world = world_on(own, RACK);
    client *ada = as_role(world, "player", "ada");
    call(world, "POST actors/ada/revoke");
    call(world, "POST close");
    for (int i = 0; metric(own, "detent_checkpoints_total") < 2; i++) {
        set_actor(world, "ballast", "'tags':['%0100d']", i);
    }
    expect(call(world, "PUT .?prune=true {'objects':[" RACK "]}"), "{}");
    server_restart(own);
    expect_problem(call(ada, "GET ."), 401, "unauthorized");
    expect_refused(press(world, "rack", "bo"), "not_available");
    const answer *saved = call(world, "GET export");
    client *copy = restored(world);
    expect(call(copy, "GET export"),
           "{'closed':true,'revocations':[{'actor':'ada','unixMs':%lld}]}",
           (long long)integer_at(saved, "revocations.0.unixMs"));
    expect_refused(press(copy, "rack", "bo"), "not_available");
    server_stop(own);
}

TEST(a_revocation_ends_the_actors_run_sockets_polls_and_tokens_and_no_others) {
    client *world = world_on(shared_server_with_key(), RACK "," CRANK);
    client *ada = as_role(world, "player", "ada");
    client *bo = as_role(world, "player", "bo");
    websocket *hers = ws_open(ada, NULL, "stream");
    websocket *his = ws_open(bo, NULL, "stream");
    const char *run = expect_started(press(world, "crank", "ada"));
    tcp *poll = tcp_open(world->server);
    tcp_request(poll, ada, "GET events?types=removed&waitMs=60000");
    await_metric(world->server, "detent_operations_total{op='events',outcome='ok'}", 1);
    set_actor(world, "ada", "'tags':['kept']");

    expect_problem(call(bo, "POST actors/bo/revoke"), 403, "forbidden");
    expect_problem(call(bo, "POST close"), 403, "forbidden");
    expect_outcome(call(world, "POST actors/ada/revoke {'requestId':'kick'}"), "changed");
    assert_int_equal(ws_await_close(hers), 4001);
    expect_status(tcp_response(poll), 401, "{'detail':'~revoked'}");
    expect_status(call(ada, "POST objects/rack/press"), 401, "{'detail':'~revoked'}");
    expect_status(ws_upgrade(tcp_open(world->server), ada, NULL, "stream")->handshake, 401, "{}");
    expect_cancelled(world, run, "lost");
    expect_actor(world, "ada", "{'tags':['kept']}");
    ws_send(his, "{'op':'press','object':'rack'}");
    ws_await(his, "{'type':'reply','outcome':'committed'}");

    client *again = as_role(world, "player", "ada");
    expect(call(world, "POST actors/ada/revoke {'requestId':'kick'}"), "{'repeat':true}");
    expect_committed(call(again, "POST objects/rack/press"));
}

// Each revocation of a batch is a millisecond after the last, so they run ahead of the clock.
TEST(the_order_of_minting_and_revoking_counts_and_not_the_clock) {
    client *world = world_on(shared_server_with_key(), RACK);
    const char *ops = "{'op':'revoke','actor':'ada'}";
    for (int i = 0; i < 9; i++) {
        ops = text("%s,%s", ops, ops);
    }
    expect(call(world, "POST batch {'ops':[%s]}", ops), "{}");
    client *ada = as_role(world, "player", "ada");
    expect(call(ada, "GET ."), "{}");
    call(world, "POST actors/ada/revoke");
    expect_problem(call(ada, "GET ."), 401, "unauthorized");
}

TEST(revocations_are_bounded) {
    client *world = world_on(server_start(.flags = "--max-actors 1", .store = "memory"), CRANK);
    expect_outcome(call(world, "POST actors/ada/revoke"), "changed");
    const char *run = expect_started(press(world, "crank", "bo"));
    expect_status(call(world, "POST actors/bo/revoke"), 429, "{'detail':'~--max-actors'}");
    expect_stage(world, run, "input");
    expect_outcome(call(world, "POST actors/ada/revoke"), "changed");
    server_stop(world->server);
}

static client *match_named(server *target, const char *id) {
    client *world = client_of(target, id);
    expect(call(world, "PUT . {'settings':{'clock':'manual'},'consumers':['bank'],'objects':[" RACK
                       "," CRANK "]}"),
           "{}");
    return world;
}

TEST(stranded_loot_is_listed_and_measured_whether_its_world_is_loaded_or_not) {
    server *own = server_start(.flags = "--idle-unload-ms 20");
    client *clean = match_named(own, "a");
    client *left = match_named(own, "b");
    client *also = match_named(own, "c");
    int64_t before_ms = monotonic_ms();
    press(left, "rack", "ada");
    int64_t after_ms = monotonic_ms();
    press(left, "rack", "bo");
    press(also, "rack", "bo");
    expect(call(clean, "GET /v1/worlds"), "{'worlds':[{'backlog':0,'backlogAgeMs':0},"
                                          "{'backlog':2},{'backlog':1}]}");
    await_metric(own, "detent_worlds", 0);
    server_restart(own);
    int64_t least_ms = monotonic_ms() - after_ms - 2;
    const answer *page = expect(call(clean, "GET /v1/worlds?backlog=true&limit=1"),
                                "{'worlds':[{'id':'b','backlog':2}],'next':'b'}");
    assert_in_range(integer_at(page, "worlds.0.backlogAgeMs"), least_ms,
                    monotonic_ms() - before_ms + 2);
    assert_true(metric(own, "detent_consumer_backlog_age_seconds_max") * 1000 >= (double)least_ms);
    assert_true(metric(own, "detent_worlds") == 0);

    call(left, "PUT consumers/bank {'cursor':'%s'}",
         string_at(call(left, "GET consumers/bank"), "cursor"));
    call(also, "DELETE .?force=true");
    expect(call(clean, "GET /v1/worlds?backlog=true"), "{'worlds':[],'next':null}");
    assert_true(metric(own, "detent_consumer_backlog_age_seconds_max") == 0);
    server_stop(own);
}

TEST(a_port_with_no_key_counts_commits_grants_and_lost_runs_and_does_nothing_else) {
    server *own = server_start(.key = "0123456789-0123456789-0123456789",
                               .flags = "--metrics-listen 127.0.0.1:0");
    client *world = match_named(own, "w");
    press(world, "rack", "ada");
    press(world, "crank", "ada");
    advance(world, 100);
    press(world, "crank", "ada");
    cancel(world, "crank", "ada");
    press(world, "crank", "bo");
    set_state(world, "crank", "'enabled':false");
    call(world, "DELETE .?force=true");

    static const char said[] = "metrics are at http://127.0.0.1:";
    server_await_log(own, said);
    server port = {.port = (int)strtol(strstr(server_log(own), said) + strlen(said), NULL, 10)};
    port.url = text("http://127.0.0.1:%d", port.port);
    assert_true(metric(&port, "detent_commits_total") == 2);
    assert_true(metric(&port, "detent_grants_total") == 1);
    assert_true(metric(&port, "detent_lost_runs_total") == 1);
    client *scraper = with_token(client_of(&port, "w"), own->options.key);
    assert_int_equal(call(scraper, "GET /v1/worlds")->status, 404);
    assert_int_equal(call(scraper, "DELETE /metrics")->status, 405);
    expect_problem(call(with_token(world, NULL), "GET /metrics"), 401, "unauthorized");

    command_result second = run_detent(
        NULL, "serve --store memory --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:%d", port.port);
    assert_int_equal(second.status, 1);
    expect_contains(second.err, "--metrics-listen chooses another");
    expect_contains(run_detent(NULL, "serve --metrics-listen 9464").err, "--metrics-listen takes");
    server_stop(own);
}

TEST(a_world_with_no_audit_trail_is_searched_in_its_history) {
    client *world = world_on(shared_server_with_key(), RACK "," CRANK);
    press(world, "rack", "ada");
    press(world, "crank", "ada");
    advance(world, 100);
    const char *run = run_id(press(world, "rack", "bo"));
    const answer *page = expect(call(world, "GET commits?item=sword&limit=1"),
                                "{'commits':[{'type':'committed','run':'%s','world':'%s',"
                                "'unixMs':'*','items':[{'item':'sword'}]}]}",
                                run, world->world);
    press(world, "rack", "cy");
    expect(call(world, "GET commits?item=sword&limit=1&after=%s", string_at(page, "next")),
           "{'commits':[{'actor':'ada'}],'next':null}");
    expect(call(world, "GET commits?actor=ada&object=crank"), "{'commits':[{'at':100}]}");
    expect(call(world, "GET commits?until=0"), "{'commits':[]}");
    expect(call(world, "GET /v1/commits?world=%s", world->world), "{'commits':[]}");

    expect_status(call(world, "GET commits?since=2&until=1"), 400,
                  "{'code':'out_of_bounds','pointer':'/until','detail':'~before since'}");
    expect_status(call(world, "GET /v1/commits?since=tuesday"), 400, "{'detail':'~since must'}");
    expect_status(call(world, "GET commits?until=-1"), 400, "{'detail':'~until'}");
    expect_problem(call(world, "GET commits?after=1.2.x"), 400, "bad_cursor");
    expect_problem(call(as_role(world, "player", "ada"), "GET commits"), 403, "forbidden");
    client *its_server = as_role(world, "server", NULL);
    expect(call(its_server, "GET commits?limit=1"), "{'commits':[{'actor':'cy'}]}");
    expect_problem(call(its_server, "GET /v1/commits?world=%s", world->world), 403, "forbidden");
}
