// Who gets which events, on a socket and in a long poll alike.
#include "following.h"

#define ZONES \
    "{'id':'a','preset':'toggle','tags':['north']},{'id':'b','preset':'toggle','tags':['south']}," \
    "{'id':'c','preset':'toggle'}"
#define CHEST \
    "{'id':'chest','preset':'hold','item':'gold','custom':{'secret':1},'public':{'skin':2}}"

// A replay after the cursor, and a long poll from it.
static void expect_seen(const client *caller, const char *cursor, const char *query,
                        const char *pattern) {
    const char *path = text("?after=%s%s%s", cursor, *query ? "&" : "", query);
    const answer *polled = part_at(call(caller, "GET events%s", path), "events");
    expect(polled, "%s", pattern);
    websocket *socket = ws_open(caller, NULL, "stream%s", path);
    expect(ws_next(socket), "{'resumed':true}");
    assert_string_equal(next_events(socket, length_at(polled, ""))->body, json_print(polled->json));
    expect_nothing_more(socket);
    ws_close(socket, 1000);
}

static const answer *snapshot_of(const client *caller, const char *query) {
    websocket *socket = ws_open(caller, NULL, "stream%s", query);
    const answer *page = ws_await(socket, "{'type':'snapshot','last':true}");
    ws_close(socket, 1000);
    return page;
}

TEST(objects_and_tags_choose_as_a_union) {
    client *world = world_with(ZONES);
    const char *cursor = cursor_now(world);
    press(world, "a", "ada");
    press(world, "b", "ada");
    press(world, "c", "ada");
    expect(snapshot_of(world, "?objects=c,c,gone&tags=north"),
           "{'objects':[{'id':'a'},{'id':'c'}]}");
    expect_seen(world, cursor, "objects=c&tags=north&types=state",
                "[{'object':'a','seq':1},{'object':'c','seq':5}]");
    expect_seen(world, cursor, "tags=south,east",
                "[{'type':'state','object':'b'},{'type':'committed','object':'b'}]");
    expect_seen(world, cursor, "types=committed,removed", "[{'seq':2},{'seq':4},{'seq':6}]");
}

TEST(a_list_may_have_encoded_commas_or_be_repeated) {
    client *world = world_with(ZONES ",{'id':'a,c','preset':'toggle'}");
    const char *cursor = cursor_now(world);
    static const char *const ids[] = {"a", "b", "c", "a%2Cc"};
    for (size_t i = 0; i < COUNT(ids); i++) {
        set_state(world, ids[i], "'value':1");
    }
    const char *a_and_b = "[{'object':'a'},{'object':'b'}]";
    expect_seen(world, cursor, "objects=a%2Cb", a_and_b);
    expect_seen(world, cursor, "tags=north%2csouth", a_and_b);
    expect_seen(world, cursor, "objects=a&types=state&objects=&Objects=x,b&types=tags", a_and_b);
    expect_seen(world, cursor, text("objects=a%%2C%s%%2Cb", repeated(200, "x#", "%2C")), a_and_b);
    expect_seen(world, cursor, text("objects=a&%s&objects=b", repeated(60, "objects=x#", "&")),
                a_and_b);
    expect_seen(world, cursor, "objects=a%2Cc", "[{'object':'a'},{'object':'c'},{'object':'a,c'}]");
    expect_seen(world, cursor, "objects=a,c", "[{'object':'a'},{'object':'c'}]");
    expect_problem(call(world, "GET events?tags=%s", repeated(65, "t#", "%2C")), 400,
                   "out_of_bounds");
    expect_problem(call(world, "GET events?limit=1&limit=2"), 400, "duplicate_field");

    // What grants a tag takes it as it is written.
    call(world, "PUT actors/ada?addTags=x%%2Cy&addTags=z");
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':['x,y','z']}}");
}

TEST(an_object_that_changes_zones_leaves_one_view_and_enters_the_other) {
    client *world = world_with(ZONES);
    const char *cursor = cursor_now(world);
    websocket *north = follow(world, "tags=north");
    set_state(world, "a", "'value':1");
    expect(call(world, "PUT objects/a {'preset':'toggle','tags':['south']}"), "{}");
    set_state(world, "a", "'value':0");
    const char *leaving =
        "[{'type':'state','value':1},{'type':'removed','object':'a','entry':null}]";
    expect(next_events(north, 2), "%s", leaving);
    expect_nothing_more(north);

    // A replay is judged by the tags of its day, not by today's.
    expect_seen(world, cursor, "tags=north", leaving);
    expect_seen(world, cursor, "tags=south",
                "[{'type':'spawned','entry':{'id':'a','value':1}},{'type':'state','value':0}]");
    expect_seen(world, cursor, "tags=north,south", "[{},{'type':'spawned'},{}]");
    expect_seen(world, cursor, "tags=north&types=removed", "[{'type':'removed'}]");
    expect_seen(world, cursor, "tags=north&types=spawned", "[]");
}

TEST(another_players_runs_tags_and_loot_stay_hidden) {
    client *world = world_on(shared_server_with_key(), CHEST);
    const client *ada = as_role(world, "player", "ada");
    const client *others[] = {as_role(world, "player", "bob"), as_role(world, "viewer", NULL)};
    const char *cursor = cursor_now(world);
    set_actor(world, "ada", "'tags':['vip']");
    press(world, "chest", "ada");
    expect(snapshot_of(world, ""),
           "{'objects':[{'item':'gold','custom':{'secret':1}}],'runs':[{'actor':'ada'}]}");
    const char *entry = "{'item':null,'custom':null,'public':{'skin':2}}";
    expect(snapshot_of(ada, "?types=state"), "{'objects':[%s],'runs':[{'actor':'ada'}]}", entry);
    for (size_t i = 0; i < COUNT(others); i++) {
        expect(snapshot_of(others[i], "?types=state"), "{'objects':[%s],'runs':[]}", entry);
    }
    advance(world, 1000);
    expect(call(world, "PUT objects/box {'preset':'door','item':'x','custom':1}"), "{}");

    const char *spawned = "{'type':'spawned','entry':{'item':null,'custom':null}}";
    expect_seen(ada, cursor, "",
                text("[{'type':'tags','tags':['vip']},{'type':'state'},{'type':'started'},"
                     "{'type':'state'},{'type':'committed','item':'gold'},{'type':'ended'},%s]",
                     spawned));
    for (size_t i = 0; i < COUNT(others); i++) {
        expect_seen(others[i], cursor, "", text("[{'type':'state'},{'type':'state'},%s]", spawned));
    }
}

TEST(public_runs_show_who_but_not_the_item_or_the_tags) {
    client *world =
        world_from(shared_server_with_key(),
                   "{'settings':{'clock':'manual','publicRuns':true},'objects':[" CHEST "]}");
    const client *bob = as_role(world, "player", "bob");
    const char *cursor = cursor_now(world);
    set_actor(world, "ada", "'tags':['vip']");
    press(world, "chest", "ada");
    expect(snapshot_of(bob, ""), "{'runs':[{'actor':'ada'}]}");
    advance(world, 1000);
    expect_seen(bob, cursor, "types=tags,started,committed",
                "[{'type':'started'},{'type':'committed','actor':'ada','item':null}]");
}

TEST(each_participant_sees_a_shared_commit_and_its_item) {
    client *world = world_on(shared_server_with_key(),
                             "{'id':'gate','preset':'hold','item':'gold','coop':{'min':2}}");
    const char *cursor = cursor_now(world);
    press(world, "gate", "ada");
    press(world, "gate", "bob");
    advance(world, 1000);
    expect_seen(as_role(world, "player", "bob"), cursor, "types=committed",
                "[{'actor':'ada','item':'gold','participants':['ada','bob']}]");
    expect_seen(as_role(world, "player", "eve"), cursor, "types=committed", "[]");
}

TEST(live_players_who_ask_alike_do_not_share_their_runs) {
    client *world = world_on(shared_server_with_key(), A_DOOR);
    websocket *ada = follow(as_role(world, "player", "ada"), "");
    websocket *bob = follow(as_role(world, "player", "bob"), "");
    press(world, "door", "ada");
    press(world, "door", "bob");
    expect(next_events(ada, 3), "[{'seq':1},{'seq':2,'actor':'ada'},{'seq':3}]");
    expect(next_events(bob, 3), "[{'seq':1},{'seq':3},{'seq':4,'actor':'bob'}]");
    expect_nothing_more(ada);
}

TEST(refusals_are_live_and_only_for_servers_who_ask) {
    client *world =
        world_on(shared_server_with_key(), "{'id':'door','preset':'door','locked':true}");
    const char *cursor = cursor_now(world);
    websocket *asking = follow(world, "types=refused");
    websocket *binary = ws_open(world, "detent.v1.bin", "stream?types=state,refused");
    ws_await(binary, "{'last':true}");
    websocket *deaf[] = {follow(world, ""), follow(world, "types=refused&objects=other"),
                         follow(as_role(world, "player", "ada"), "types=state,refused")};
    expect_refused(press(world, "door", "ada"), "locked");
    const char *refusal = "[{'type':'refused','seq':null,'at':0,'actor':'ada','object':'door',"
                          "'reason':'locked','text':'Locked'}]";
    expect(next_events(asking, 1), "%s", refusal);
    expect(next_events(binary, 1), "%s", refusal);
    for (size_t i = 0; i < COUNT(deaf); i++) {
        expect_nothing_more(deaf[i]);
    }
    assert_string_equal(cursor_now(world), cursor);

    const char *op = "{'op':'press','object':'door','actor':'a#'}";
    expect(call(world, "POST batch {'ops':[%s]}", repeated(500, op, ",")), "{}");
    assert_string_equal(string_at(next_events(asking, 500), "499.actor"), "a499");
}
