// Codes: what a guess costs, and that neither a code nor a loot table ever reaches a player.
#include "blackbox.h"

#define KEYPAD \
    "'preset':'door','position':[0,0,0],'cooldownMs':100,'deniedText':'Wrong','hidden':true"

static client *keypad(const char *members) {
    return world_on(shared_server(), "{'id':'pad'," KEYPAD ",%s}", members);
}

static const answer *try_code(const client *world, const char *code) {
    return press(world, "pad", "ada", "'input':%s", code);
}

TEST(a_wrong_code_starts_the_cooldown_and_a_number_stands_for_its_digits) {
    client *world = keypad("'requires':{'input':4711}");
    static const char *const wrong[] = {"'471'", "'47110'", "'04711'", "null"};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        expect(try_code(world, wrong[i]),
               "{'reason':'requirement','text':'Wrong','object':{'phase':'cooldown','value':0}}");
        expect_refused(try_code(world, "4711"), "cooldown");
        advance(world, 100);
    }
    static const char *const right[] = {"'4711'", "4711", "4711.0"};
    for (size_t i = 0; i < COUNT(right); i++) {
        expect_committed(try_code(world, right[i]));
        advance(world, 100);
    }
}

TEST(no_other_refusal_tells_a_right_code_from_a_wrong_one) {
    static const char *const rows[][3] = {
        {"'locked':true", "", "locked"},
        {"'enabled':false", "", "not_available"},
        {"'cost':[{'tag':'coin'}]", "", "requirement"},
        {"'name':'x'", ",'ifSerial':9", "stale"},
        {"'name':'x'", ",'pose':{'position':[900,0,0]}", "out_of_range"},
        {"'holdMs':50", "", "in_use"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i][2]);
        client *world = keypad(text("'requires':{'input':'a'},%s", rows[i][0]));
        if (strcmp(rows[i][2], "in_use") == 0) {
            expect_started(press(world, "pad", "bob", "'input':'a'"));
        }
        const answer *wrong =
            expect_refused(try_code(world, text("'b'%s", rows[i][1])), rows[i][2]);
        assert_string_equal(try_code(world, text("'a'%s", rows[i][1]))->body, wrong->body);
    }
}

TEST(a_surface_takes_the_code_on_trust_even_under_not) {
    client *world = keypad("'requires':{'not':{'any':[{'input':'a'},{'not':{'input':'b'}}]}}");
    expect(call(world, "POST actors/ada/focus {'pose':{'position':[0,0,0]}}"),
           "{'surface':{'commands':[{'usable':true,'needsInput':true}]}}");
    expect_committed(try_code(world, "'b'"));
    advance(world, 100);
    expect_refused(try_code(world, "'a'"), "requirement");
}

TEST(a_run_keeps_the_verdict_through_a_restart) {
    server *own = server_start();
    client *world = world_on(own, "{'id':'pad','preset':'instant','claim':'shared','cooldownMs':9,"
                                  "'cooldownPerActor':true,'payload':{'kind':'manual'},'requires':"
                                  "{'any':[{'input':'a'},{'tag':'key'},{'input':'b'}]}}");
    set_actor(world, "ada", "'tags':['key']");
    set_actor(world, "bob", "'tags':['key']");
    expect_started(try_code(world, "'b'"));
    const char *guess = expect_started(press(world, "pad", "bob", "'input':'c'"));
    server_restart(own);
    set_actor(world, "ada", "'tags':[]");
    set_actor(world, "bob", "'tags':[]");
    expect_cancelled(world, guess, "lost");
    expect_committed(commit(world, "pad", "ada"));
    server_stop(own);
}

TEST(a_guess_that_got_in_another_way_costs_the_cooldown_when_it_is_found_out) {
    client *world = keypad("'holdMs':50,'requires':{'any':[{'input':'a'},{'tag':'key'}]}");
    set_actor(world, "ada", "'tags':['key']");
    const char *guess = expect_started(try_code(world, "'b'"));
    set_actor(world, "ada", "'tags':[]");
    expect_cancelled(world, guess, "lost");
    set_actor(world, "ada", "'tags':['key']");
    expect_refused(try_code(world, "'c'"), "cooldown");
}

TEST(a_right_code_costs_no_cooldown_when_its_run_is_lost) {
    client *world = keypad("'holdMs':50,'requires':{'all':[{'input':'a'},{'tag':'key'}]}");
    set_actor(world, "ada", "'tags':['key']");
    const char *run = expect_started(try_code(world, "'a'"));
    set_actor(world, "ada", "'tags':[]");
    expect_cancelled(world, run, "lost");
    expect_object(world, "pad", "{'phase':'idle'}");
}

TEST(a_repeated_wrong_code_costs_one_cooldown) {
    client *world = keypad("'requires':{'input':'a'}");
    try_code(world, "'b','requestId':'r'");
    advance(world, 100);
    expect(try_code(world, "'b','requestId':'r'"),
           "{'reason':'requirement','text':'Wrong','repeat':true,'object':{'phase':'idle'}}");
}

static client *vault(server *own, const char *code, const char *rare) {
    return world_from(
        own,
        "{'settings':{'clock':'manual','publicRuns':true,'trustPlayerPose':true,'seed':987654321},"
        "'objects':[{'id':'pad'," KEYPAD ",'holdMs':10,'custom':'sekret','commands':[{'id':'use',"
        "'requires':{'input':'%s'},'loot':[{'item':'plain'},{'oneOf':[{'item':'%s','weight':0},{}]}"
        "],"
        "'variants':[{'when':{'tag':'x'},'requires':{'all':[{'input':'%s'}]}}]}]}]}",
        code, rare, code);
}

static const char *focus_of(const client *player) {
    return call(player, "POST actors/ada/focus {'pose':{'position':[0,0,0]}}")->body;
}

TEST(no_layout_depends_on_a_code_or_a_table) {
    client *one = vault(shared_server(), "a", "b");
    client *other = vault(shared_server(), "longer", "rarer");
    const char *layout = strstr(focus_of(one), "\"layout\"");
    assert_non_null(layout);
    assert_memory_equal(layout, strstr(focus_of(other), "\"layout\""), sizeof "'layout':'12345678");
}

TEST(neither_a_code_nor_a_table_reaches_a_player_or_the_log) {
    server *own = server_start(.key = "a-key-that-is-long-enough-for-the-service",
                               .flags = "--log-level debug --player-burst 1000");
    client *world = vault(own, "sekret-code", "sekret-item");
    client *ada = as_role(world, "player", "ada");
    websocket *sockets[] = {ws_open(ada, NULL, "stream"), ws_open(ada, "detent.v1.bin", "stream"),
                            ws_open(as_role(world, "viewer", NULL), NULL, "stream")};
    const char *seen = focus_of(ada);
    static const char *const inputs[] = {"'sekret-guess'", "987654321.5", "['sekret']",
                                         "'sekret' 1",     "sekret",      "'sekret-code'"};
    for (size_t i = 0; i < COUNT(inputs); i++) {
        advance(world, 100);
        seen = text("%s%s%s", seen, try_code(ada, inputs[i])->body,
                    try_code(ada, text("'%s'", repeated(50, "sekret", "")))->body);
    }
    seen = text("%s%s", seen, focus_of(ada));
    advance(world, 10);
    static const char *const routes[] = {
        "GET .",
        "GET objects",
        "GET objects/pad",
        "GET actors/ada",
        "GET export",
        "GET stats",
        "GET consumers/c",
        "POST objects/pad/cancel",
        "POST objects/pad/press {'override':{'taps':2}}",
        "POST batch {'ops':[{'op':'get','object':'pad'},{'op':'list'},{'op':'focus'}]}"};
    for (size_t i = 0; i < COUNT(routes); i++) {
        seen = text("%s%s", seen, call(ada, "%s", routes[i])->body);
    }
    seen = text("%s%s", seen, call(ada, "GET events?after=%s", world->cursor)->body);
    call(world, "PUT objects/pad {'preset':'door','name':'last','requires':{'input':'sekret-2'}}");
    for (size_t i = 0; i < COUNT(sockets); i++) {
        for (const char *message = ""; !strstr(message, "\"name\":\"last\"");) {
            message = ws_receive(sockets[i]).data->body;
            seen = text("%s%s", seen, message);
        }
        tcp_close(sockets[i]->connection);
    }
    server_stop(own);
    expect_contains(seen, "\"items\":[{\"item\":\"plain\"");
    expect_contains(server_log(own), "reason=requirement");
    seen = text("%s%s", seen, server_log(own));
    static const char *const secrets[] = {"sekret", "987654321", "oneOf"};
    for (size_t i = 0; i < COUNT(secrets); i++) {
        const char *leak = strstr(seen, secrets[i]);
        if (leak) {
            FAIL("it leaked: %.200s", leak - seen > 100 ? leak - 100 : seen);
        }
    }
}
