// What engines and scripts really send, over REST, batch and socket alike. The bodies are
// imitations of those callers: no engine runs here.
#include "blackbox.h"

#include <stdio.h>

typedef enum transport { REST, BATCH, SOCKET, TRANSPORTS } transport;

static const char *const transport_names[] = {"REST", "batch", "socket"};

typedef struct form {
    const char *op;
    const char *members;
    int status;          // 200, or the error's.
    const char *pattern; // Of the answer, or of the problem.
} form;

// The answer, or the problem wherever this transport puts it.
static const answer *send_form(const client *world, transport by, const form *row) {
    if (by == REST) {
        const char *end = strcmp(row->op, "set") == 0     ? "/state"
                          : strcmp(row->op, "spawn") == 0 ? ""
                                                          : text("/%s", row->op);
        return call(world, "POST objects/door%s {%s}", end, row->members);
    }
    const char *message = text("{'op':'%s','object':'door',%s}", row->op, row->members);
    const answer *got;
    if (by == BATCH) {
        got = call(world, "POST batch {'ops':[%s]}", message);
        // A syntax error spoils the whole batch.
        got = got->status == 200 ? part_at(got, "results.0") : got;
    } else {
        websocket *socket = ws_open(world, NULL, "stream");
        // In a binary frame, as Godot sends it. Text that is not UTF-8 would end the socket.
        message = json_text("%s", message);
        assert_true(ws_send_frame(socket, WS_FINAL | WS_BINARY, message, strlen(message)));
        got = ws_await(socket, "{'type':'reply'}");
        ws_close(socket, 1000);
    }
    return json_at(got->json, "error") ? part_at(got, "error") : got;
}

static void send_all(const form *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (transport by = REST; by < TRANSPORTS; by++) {
            trying("%s: %s", transport_names[by], rows[i].members);
            client *world = world_with("{'id':'door','preset':'door','payload':{'kind':'manual'}}");
            const answer *got = send_form(world, by, &rows[i]);
            const char *mismatch = json_mismatch(got->json, json_text("%s", rows[i].pattern));
            if (mismatch) {
                FAIL("%s in %s", mismatch, got->body);
            }
            if (rows[i].status != 200) {
                assert_int_equal(integer_at(got, "status"), rows[i].status);
                expect_events(world, "[]");
            }
        }
    }
}

#define STARTED_BY(actor) 200, "{'outcome':'started','run':{'actor':'" actor "'}}"
#define FAULT(code, words) 400, "{'code':'" code "','detail':'~" words "'}"

TEST(numbers_as_godot_and_lua_write_them) {
    static const form rows[] = {
        {"set", "'value':3.0", 200, "{'object':{'value':3}}"},
        {"set", "'value':3e0,'ifSerial':1.0", 200, "{'object':{'value':3}}"},
        {"set", "'value':'3'", 200, "{'object':{'value':3}}"},
        {"set", "'value':3.5", FAULT("wrong_type", "value must be a whole number")},
        {"set", "'value':1e999", FAULT("out_of_bounds", "finite")},
        {"set", "'value':NaN", FAULT("syntax", "no NaN")},
        {"press", "'actor':'a','pose':{'position':[0,-inf,0]}", FAULT("syntax", "infinity")},
        {"press", "'actor':'a','pose':{'position':[0,1e999,0]}", FAULT("out_of_bounds", "finite")},
    };
    send_all(rows, COUNT(rows));
}

TEST(ids_as_roblox_and_fivem_write_them) {
    static const form rows[] = {
        {"press", "'actor':17", STARTED_BY("17")},
        {"press", "'actor':17.0", STARTED_BY("17")},
        {"press", "'actor':'76561198000000001'", STARTED_BY("76561198000000001")},
        {"press", "'actor':76561198000000001", FAULT("bad_id", "Quote it")},
        {"press", "'actor':'{3F2504E0-4F89}','requestId':'{9A0C-0305}'",
         STARTED_BY("{3F2504E0-4F89}")},
        {"press", "'actor':'ada\\u0000x'", FAULT("wrong_type", "actor")},
        {"press", "'actor':'J\xfcrgen'", FAULT("syntax", "UTF-8")},
    };
    send_all(rows, COUNT(rows));
}

TEST(keys_and_enum_values_in_other_cases) {
    static const form rows[] = {
        {"press", "'Actor':'ada','IfSerial':1", STARTED_BY("ada")},
        {"press", "'ACTOR':'ada','if_serial':9", 200, "{'outcome':'refused','reason':'stale'}"},
        {"spawn", "'Preset':'hold','Cooldown_Scope':'COMMAND','approach':{'mode':'FaceOnly'}", 200,
         "{'object':{'commands':[{'cooldownScope':'command','approach':{'mode':'face_only'}}]}}"},
        {"press", "'actor':'ada','Actor':'bo'", FAULT("duplicate_field", "actor")},
        {"press", "'actor':'ada','actor':'ada'", FAULT("duplicate_field", "actor")},
    };
    send_all(rows, COUNT(rows));
}

TEST(empty_and_unset_as_lua_and_unity_write_them) {
    static const form rows[] = {
        {"press", "'actor':'ada','pose':[],'tags':{},'override':[]", STARTED_BY("ada")},
        {"press", "'actor':'ada','command':'','point':null,'layout':'','requestId':'','ifSerial':0",
         STARTED_BY("ada")},
        {"spawn", "'preset':'door','name':'','facing':{'x':0.0,'y':0.0,'z':0.0},'commands':{}", 200,
         "{'object':{'name':null,'facing':null,'commands':[{'id':'use'}]}}"},
    };
    send_all(rows, COUNT(rows));
}

TEST(a_slip_is_never_ignored) {
    static const form rows[] = {
        {"press", "actor:ada", FAULT("syntax", "stripped the quotes")},
        {"press", "'actor':'ada','comand':'use'", 400,
         "{'code':'unknown_field','pointer':'/comand','detail':'~command'}"},
        {"set", "'lock':true", FAULT("unknown_field", "locked")},
        {"spawn", "'preset':'door','holdMS':1,'travel':2", FAULT("unknown_field", "travelMs")},
    };
    send_all(rows, COUNT(rows));
}

static const char *percent_encoded(const char *plain) {
    char *encoded = kept_bytes(3 * strlen(plain) + 1);
    for (size_t i = 0; plain[i]; i++) {
        (void)snprintf(encoded + 3 * i, 4, "%%%02x", (unsigned char)plain[i]);
    }
    return encoded;
}

static const answer *post(const client *world, const char *path, const char *body) {
    return call_with_bytes(world, "POST", path, body, strlen(body));
}

TEST(a_percent_encoded_body_as_unity_posts_it) {
    client *world = world_with("{'id':'door','preset':'door'}");
    const char *members = json_text("'object':'door','actor':'a+b 100%%'");
    const char *message = text("{\"op\":\"press\",%s}", members);
    expect_committed(post(world, "objects/door/press", percent_encoded(text("{%s}", members))));
    expect(post(world, "batch", percent_encoded(text("{\"ops\":[%s]}", message))),
           "{'results':[{'outcome':'committed'}]}");
    expect_events(world, "[{},{'actor':'a+b 100%%'},{},{'actor':'a+b 100%%'}]");
    websocket *socket = ws_open(world, NULL, "stream");
    ws_send(socket, "%s", percent_encoded(message));
    expect_committed(ws_await(socket, "{'type':'reply'}"));
    expect(post(client_of(shared_server(), "encoded"), ".", percent_encoded("{\"objects\":[]}")),
           "{'objectCount':0}");
}

TEST(an_empty_body_is_an_empty_object) {
    client *world = world_with("{'id':'door','preset':'door'}");
    expect_status(post(world, "consumers/bank", ""), 201, "{}");
    expect_status(post(world, "consumers/shop", "[]"), 201, "{}");
    expect(post(world, "batch", ""), "{'results':[]}");
    expect(post(world, "batch", "{\"ops\":{}}"), "{'results':[]}");
    expect_committed(post(world, "objects/door/press?actor=ada", ""));
}

TEST(an_empty_list_clears_but_a_blank_keeps) {
    client *world = world_with("{'id':'door','preset':'door'}");
    set_actor(world, "ada", "'tags':['a']");
    set_actor(world, "ada", "'tags':null,'addTags':''");
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':['a']}}");
    set_actor(world, "ada", "'tags':{}");
    expect_events(world, "[{'tags':['a']},{'tags':[]}]");
}

TEST(a_query_is_read_like_a_body) {
    client *world = world_with("{'id':'a,b','preset':'door'},{'id':'c','preset':'door'}");
    expect(call(world, "GET objects?limit=1.0"), "{'objects':[{}]}");
    expect(call(world, "GET objects?Limit=1e0&tag=&after="), "{'objects':[{}]}");
    expect_status(call(world, "GET objects?limit=1.5"), 400, "{'detail':'~limit'}");
    expect_status(call(world, "GET objects?limt=1"), 400,
                  "{'code':'unknown_field','detail':'~limit'}");
    expect_committed(press(world, "a%2Cb", "ada"));
    expect_committed(press(world, "c", "ada"));
    expect(call(world, "GET events?after=%s&wait_ms=0&types=STATE%%2Ctags&objects=a%%2Cb,x",
                world->cursor),
           "{'events':[{'type':'state','object':'a,b'}]}");
}

TEST(a_path_and_a_body_that_disagree_are_refused) {
    client *world = world_with("{'id':'a','preset':'door'},{'id':'b','preset':'door'}");
    expect_problem(press(world, "a", "ada", "'object':'b'"), 400, "duplicate_field");
    expect_problem(
        press(with_headers(world, "Idempotency-Key: one"), "a", "ada", "'requestId':'two'"), 400,
        "duplicate_field");
    expect_events(world, "[]");
}

TEST(an_operation_that_is_no_object_fails_alone) {
    client *world = world_with("{'id':'door','preset':'door'}");
    expect(call(world, "POST batch {'ops':[7,null,[],{'op':'press','object':'door','actor':'a'}]}"),
           "{'results':[{'error':{'code':'wrong_type'}},{'error':{'code':'wrong_type'}},"
           "{'error':{'code':'unknown_op'}},{'outcome':'committed'}]}");
}
