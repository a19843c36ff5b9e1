// Dropping: spawns that are paid for, that happen once, and that are guarded.
#include "blackbox.h"

#define DAY_MS 86400000
#define KEY "'preset':'pickup','item':'key','mode':'destroy','custom':{'wear':7}"
#define PAID_BY(actor) "'paidBy':{'actor':'" actor "','cost':[{'tag':'key'}]}"

static client *with_keys(server *own) {
    return world_from(own, "{'settings':{'clock':'manual'},'consumers':['c'],'actors':["
                           "{'id':'ada','counts':[{'tag':'key','count':3}]},"
                           "{'id':'bob','tags':['key']}]}");
}

static const answer *drop(const client *world, const char *id, const char *members) {
    return call(world, "PUT objects/%s {" KEY ",%s}", id, members);
}

TEST(a_drop_is_paid_for_in_its_own_transaction) {
    client *world = with_keys(shared_server_with_key());
    const answer *made = expect_status(drop(world, "d", PAID_BY("bob") ",'requestId':'r'"), 201,
                                       "{'outcome':'changed','cost':[{'tag':'key','count':1}]}");
    const char *run = string_at(made, "paidAs");
    expect(drop(world, "d", PAID_BY("bob") ",'requestId':'r'"), "{'repeat':true,'paidAs':'%s'}",
           run);
    const char *query = text("GET events?types=paid&after=%s", world->cursor);
    expect(call(as_role(world, "player", "bob"), "%s", query), "{'events':[{'custom':null}]}");
    expect(call(as_role(world, "player", "ada"), "%s", query), "{'events':[]}");
    expect_story(world, "spawned:d tags:bob paid:bob");
    assert_string_not_equal(run_id(press(world, "d", "ada")), run);
    advance(world, 250);
    expect(
        call(world, "GET consumers/c"),
        "{'events':[{'type':'paid','actor':'bob','object':'d','run':'%s','cost':[{'tag':'key'}]},"
        "{'type':'committed','actor':'ada','custom':{'wear':7}}]}",
        run);
}

TEST(a_consumer_that_starts_in_the_past_gets_the_payments_since) {
    client *world = with_keys(shared_server());
    const char *start = string_at(call(world, "GET objects"), "cursor");
    drop(world, "d", PAID_BY("bob"));
    expect_status(call(world, "PUT consumers/late {'cursor':'%s'}", start), 201, "{}");
    expect(call(world, "GET consumers/late"), "{'events':[{'type':'paid','actor':'bob'}]}");
}

TEST(a_refused_drop_spends_no_id) {
    client *world = with_keys(shared_server());
    expect_refused(drop(world, "d", PAID_BY("eve")), "requirement");
    expect_events(world, "[]");
    expect_status(drop(world, "d", PAID_BY("ada")), 201, "{}");
}

TEST(a_repeated_drop_makes_no_second_item_for_a_day) {
    server *own = server_start(.flags = "--checkpoint-bytes 256");
    client *world = with_keys(own);
    drop(world, "d", PAID_BY("ada"));
    expect(drop(world, "d", PAID_BY("ada") ",'name':'other'"),
           "{'outcome':'unchanged','cost':null,'object':{'name':null}}");
    press(world, "d", "bob");
    expect_outcome(drop(world, "d", PAID_BY("ada")), "unchanged");
    advance(world, DAY_MS - 1);
    server_restart(own);
    client *worlds[] = {restored(world), world};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        expect_status(drop(worlds[i], "d", "'once':true"), 200,
                      "{'outcome':'unchanged','object':null}");
        expect_actor(worlds[i], "ada", "{'counts':[{'count':2}]}");
        advance(worlds[i], 1);
        expect_status(drop(worlds[i], "d", "'once':true"), 201, "{}");
    }
    server_stop(own);
}

TEST(each_payer_has_a_share_of_the_ids) {
    server *own = server_start(.flags = "--max-once-ids 3");
    client *world = with_keys(own);
    expect_status(drop(world, "a", PAID_BY("ada")), 201, "{}");
    server_restart(own);
    expect_status(drop(world, "b", PAID_BY("ada")), 429, "{'detail':'~share of --max-once-ids'}");
    expect_status(drop(world, "b", PAID_BY("bob")), 201, "{}");
    expect_status(drop(world, "c", "'once':true"), 201, "{}");
    expect_problem(drop(world, "d", "'once':true"), 429, "limit_reached");
    expect_outcome(drop(world, "a", PAID_BY("ada")), "unchanged");
    expect_actor(world, "ada", "{'counts':[{'count':2}]}");
    advance(world, DAY_MS);
    expect_status(drop(world, "d", PAID_BY("ada")), 201, "{}");
    server_stop(own);
}

TEST(loot_and_every_payment_wait_for_a_full_backlog) {
    server *own = server_start(.flags = "--max-backlog 1");
    client *world = with_keys(own);
    call(world, "PUT objects/o {'preset':'instant'}");
    drop(world, "a", PAID_BY("ada"));
    expect_refused(drop(world, "b", PAID_BY("ada")), "backlog_full");
    static const char *const terms[] = {"'loot':[{'item':'a'}]",
                                        "'operates':false,'cost':[{'tag':'key'}]"};
    for (size_t i = 0; i < COUNT(terms); i++) {
        expect_refused(press(world, "o", "ada", "'override':{%s}", terms[i]), "backlog_full");
    }
    expect_committed(
        press(world, "o", "ada", "'override':{'effects':[{'do':'remove_tag','tag':'key'}]}"));
    expect(call(world, "GET consumers/c"), "{'backlog':1}");
    server_stop(own);
}

TEST(a_spawn_and_a_removal_can_be_guarded) {
    client *world = with_keys(shared_server());
    client *if_absent = with_headers(world, "If-None-Match: *");
    expect_refused(drop(world, "d", "'ifSerial':1"), "stale");
    expect_status(drop(if_absent, "d", "'name':'first'"), 201, "{}");
    expect_problem(drop(if_absent, "d", "'name':'second'"), 412, "precondition_failed");
    expect(drop(world, "d", "'name':'second','ifSerial':2"),
           "{'reason':'stale','object':{'name':'first'}}");
    expect_outcome(drop(world, "d", "'name':'second','ifSerial':1"), "changed");
    expect(call(world, "POST batch {'ops':[{'op':'remove','object':'d','ifSerial':2},"
                       "{'op':'spawn','object':'d','preset':'door','ifNoneMatch':'*'},"
                       "{'op':'spawn','object':'e','preset':'door'," PAID_BY(
                           "ada") "},"
                                  "{'op':'fire','object':'e'}]}"),
           "{'results':[{'reason':'stale'},{'error':{'status':412}},{'paidAs':'*'},"
           "{'outcome':'unchanged'}]}");
    expect_outcome(call(world, "DELETE objects/d?ifSerial=1"), "changed");
}

TEST(a_documents_consumers_are_created_with_the_world_alone) {
    client *world = with_keys(shared_server());
    call(world, "PUT consumers/reader");
    expect(call(world, "PUT . {'consumers':['late']}"), "{}");
    expect_problem(call(world, "GET consumers/late"), 404, "unknown_consumer");
    expect(call(world, "GET export"), "{'consumers':['c']}");
    expect_problem(call(client_of(world->server, "many"), "PUT . {'consumers':[%s]}",
                        repeated(17, "'c#'", ",")),
                   413, "too_large");
}
