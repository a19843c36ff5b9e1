// Every operation against every role, on every transport. The table is written out here, and not
// read from the product, so that a change of rights has to be made twice.
#include "blackbox.h"

#define KEY "a-key-for-the-walk-0123456789-0123456789"

enum { SERVER = 1, PLAYER = 2, VIEWER = 4, NOBODY = 8, ANY = SERVER | PLAYER | VIEWER };
typedef enum transport { REST, BATCH, SOCKET, TRANSPORTS } transport;

typedef struct row {
    const char *op;
    unsigned roles;
    const char *route;   // NULL if it has none.
    const char *message; // Its members, or NULL if a message cannot name it.
} row;

#define ON_CHEST "'object':'chest','actor':'ada'"

static const row rows[] = {
    {"press", SERVER | PLAYER, "POST objects/chest/press {'actor':'ada'}", ON_CHEST},
    {"cancel", SERVER | PLAYER, "POST objects/chest/cancel {'actor':'ada'}", ON_CHEST},
    {"commit", SERVER, "POST objects/chest/commit {'actor':'ada'}", ON_CHEST},
    {"arrive", SERVER, "POST objects/chest/arrive {'actor':'ada'}", ON_CHEST},
    {"renew", SERVER, "POST objects/chest/renew {'actor':'ada'}", ON_CHEST},
    {"set", SERVER, "POST objects/chest/state {'value':3}", "'object':'chest','value':3"},
    {"get", ANY, "GET objects/chest", "'object':'chest'"},
    {"list", ANY, "GET objects", "'limit':9"},
    {"spawn", SERVER, "PUT objects/new {'preset':'door'}", "'object':'new','preset':'door'"},
    {"remove", SERVER, "DELETE objects/coin", "'object':'coin'"},
    {"get_actor", SERVER | PLAYER, "GET actors/ada", "'actor':'ada'"},
    {"actor", SERVER, "PUT actors/ada {'tags':['vip']}", "'actor':'ada','tags':['vip']"},
    {"actor", SERVER, "PUT actors/ada {'pose':{'position':[1,0,0]}}",
     "'actor':'ada','pose':{'position':[1,0,0]}"},
    {"focus", SERVER | PLAYER, "POST actors/ada/focus {}", "'actor':'ada'"},
    {"surface", SERVER | PLAYER, "POST objects/chest/surface {'actor':'ada'}", ON_CHEST},
    {"leave", SERVER, "DELETE actors/ada", "'actor':'ada'"},
    {"disconnect", SERVER, "POST actors/ada/disconnect", "'actor':'ada'"},
    {"fire", SERVER, "POST objects/chest/fire {}", ON_CHEST},
    {"move", SERVER, "POST objects/chest/move {}", "'object':'chest'"},
    {"revoke", SERVER, "POST actors/bo/revoke", "'actor':'bo'"},
    {"close", SERVER, "POST close", "'requestId':'c'"},
    {"open", SERVER, "POST open", "'requestId':'o'"},
    {"commits", SERVER, "GET commits"},
    {"all_commits", SERVER, "GET /v1/commits"},
    {"get_run", SERVER | PLAYER, "GET runs/@", "'run':'@'"},
    {"put_blocker", SERVER, "PUT blockers/slope {'mesh':'ramp'}",
     "'blocker':'slope','mesh':'ramp'"},
    {"remove_blocker", SERVER, "DELETE blockers/wall", "'blocker':'wall'"},
    {"get_mesh", ANY, "GET meshes/ramp"},
    {"ack", SERVER, "PUT consumers/bank {}", "'consumer':'bank'"},
    {"advance", SERVER, "POST clock {'advanceMs':1}", "'advanceMs':1"},
    {"time", ANY, NULL, "'requestId':'t'"},
    {"read_consumer", SERVER, "GET consumers/bank"},
    {"delete_consumer", SERVER, "DELETE consumers/bank"},
    {"get_world", ANY, "GET ."},
    {"apply", SERVER, "PUT . {}"},
    {"export", SERVER, "GET export"},
    {"batch", SERVER | PLAYER, "POST batch {'ops':[]}"},
    {"events", ANY, "GET events"},
    {"tokens", SERVER, "POST tokens {'actor':'ada'}"},
    {"stats", SERVER, "GET stats"},
    {"worlds", SERVER, "GET /v1/worlds"},
    {"check", SERVER, "POST /v1/check {}"},
    {"put_level", SERVER, "PUT /v1/levels/map {}"},
    {"get_level", SERVER, "GET /v1/levels/map"},
    {"levels", SERVER, "GET /v1/levels"},
    {"rollout", SERVER, "POST /v1/levels/map/rollout"},
    {"catch_up", SERVER},
    {"delete_level", SERVER, "DELETE /v1/levels/map"},
    {"delete_world", SERVER, "DELETE ."},
};

// Whatever only a server may see has "secret" in it.
#define SECRETS \
    "'item':'secret.item','custom':{'secret':1},'requires':{'not':{'tag':'secret.tag'}}," \
    "'effects':[{'on':'cancelled','do':'add_tag','tag':'secret.effect'}]"
#define OBJECTS \
    "{'id':'chest','preset':'hold','holdMs':9000,'position':[100,0,0]," SECRETS "}," \
    "{'id':'coin','preset':'pickup','position':[100,20,0]," SECRETS "}"

#define WALLS \
    "'meshes':[{'id':'ramp','vertices':[0,0,0,9,0,0,0,9,9],'triangles':[0,1,2]}]," \
    "'blockers':[{'id':'wall','mesh':'ramp','center':[0,900,0]}]"

static server *keyed(void) {
    static server *target;
    if (!target) {
        target = server_start(.key = KEY, .store = "memory",
                              .flags = "--player-burst 100000 --max-player-sockets 1000");
    }
    return target;
}

static client *in_role(const client *world, unsigned role) {
    return role == SERVER   ? with_token(world, KEY)
           : role == PLAYER ? as_role(world, "player", "ada")
           : role == VIEWER ? as_role(world, "viewer", NULL)
                            : with_token(world, NULL);
}

static void expect_no_secret(const answer *got) {
    if (strstr(got->body, "secret")) {
        FAIL("%s shows what is for servers only: %s", got->origin, got->body);
    }
}

// The operation's status, or the transport's if that refused first.
static int status_by(transport way, const client *caller, const char *route, const char *message,
                     const answer **got) {
    if (way == REST) {
        *got = call(caller, "%s", route);
        return (*got)->status;
    }
    if (way == BATCH) {
        *got = call(caller, "POST batch {'ops':[{%s}]}", message);
        if ((*got)->status != 200) {
            return (*got)->status;
        }
        *got = part_at(*got, "results.0");
    } else {
        websocket *socket = ws_upgrade(tcp_open(caller->server), caller, NULL, "stream");
        *got = socket->handshake;
        if ((*got)->status == 101) {
            ws_send(socket, "{%s}", message);
            *got = ws_await(socket, "{'type':'reply'}");
        }
        tcp_close(socket->connection);
        if (socket->handshake->status != 101) {
            return socket->handshake->status;
        }
    }
    return matches(*got, "{'error':'*'}") ? (int)integer_at(*got, "error.status") : 200;
}

static const char *with_run(const char *form, const char *run) {
    const char *at = form ? strchr(form, '@') : NULL;
    return at ? text("%.*s%s%s", (int)(at - form), form, run, at + 1) : form;
}

static int wanted_status(const row *each, unsigned role, transport way) {
    if (role == NOBODY) {
        return 401;
    }
    if (way == BATCH && role == VIEWER) {
        return 403;
    }
    if (way != REST && !each->message) {
        return 400;
    }
    return each->roles & role ? 200 : 403;
}

static void try_row(const row *each, unsigned role, transport way) {
    client *world =
        world_from(keyed(), "{'settings':{'clock':'manual'},'objects':[" OBJECTS "]," WALLS "}");
    set_actor(world, "ada", "'pose':{'position':[0,0,0],'facing':[1,0,0]}");
    const char *run = run_id(press(world, "chest", "ada"));
    call(world, "PUT consumers/bank {}");
    call(world, "PUT /v1/levels/map {}");
    const answer *before = call(world, "GET export");
    const char *message = text("'op':'%s'%s%s", each->op, each->message ? "," : "",
                               each->message ? with_run(each->message, run) : "");
    const answer *got;
    int status = status_by(way, in_role(world, role), with_run(each->route, run), message, &got);
    int wanted = wanted_status(each, role, way);
    if ((status == 201 ? 200 : status) != wanted) {
        FAIL("%s as role %u by transport %d: wanted %d, got %d %s", each->op, role, way, wanted,
             status, got->body);
    }
    if (role != SERVER) {
        expect_no_secret(got);
    }
    if (wanted != 200) {
        assert_string_equal(call(world, "GET export")->body, before->body);
        expect_run(world, run, "{'stage':'input'}");
    }
}

TEST(no_role_can_do_more_on_any_transport_than_it_is_granted) {
    for (const row *each = rows; each < rows + COUNT(rows); each++) {
        for (unsigned role = SERVER; role <= NOBODY; role *= 2) {
            for (transport way = each->route ? REST : BATCH; way < TRANSPORTS; way++) {
                try_row(each, role, way);
            }
        }
    }
}

static bool is_walked(const char *op) {
    // The stream is one of the walk's transports, and the last four are no operations.
    static const char *const others[] = {"stream", "openapi", "health", "readiness", "metrics"};
    bool is_found = strstr(op, "_by_post");
    for (size_t i = 0; i < COUNT(others); i++) {
        is_found |= strcmp(op, others[i]) == 0;
    }
    for (size_t i = 0; i < COUNT(rows); i++) {
        is_found |= strcmp(op, rows[i].op) == 0;
    }
    return is_found;
}

TEST(the_walk_leaves_no_route_out) {
    const answer *contract = call(client_of(keyed(), NULL), "GET /v1/openapi.json");
    size_t count = 0;
    for (const cJSON *path = json_at(contract->json, "paths")->child; path; path = path->next) {
        for (const cJSON *method = path->child; method; method = method->next) {
            const char *op = cJSON_GetStringValue(json_at(method, "operationId"));
            if (op && !is_walked(op)) {
                FAIL("the walk has no row for %s", op);
            }
            count += op != NULL;
        }
    }
    assert_true(count >= COUNT(rows));
}

TEST(a_player_cannot_act_as_another_or_vouch_for_itself) {
    static const char *const claims[] = {
        "'actor':'bob'",
        "'actor':'ada','tags':['key.gold']",
        "'actor':'ada','Tags':['key.gold']",
        "'actor':'ada','override':{'holdMs':0}",
        "'actor':'ada','blocked':['coin']",
    };
    static const char *const prying[][2] = {
        {"GET actors/bob", "'op':'get_actor','actor':'bob'"},
        {"POST actors/bob/focus {}", "'op':'focus','actor':'bob'"},
        {"POST actors/ada/focus {'explain':true}", "'op':'focus','actor':'ada','explain':true"},
        {"POST objects/chest/press?tags=key.gold {'actor':'ada'}",
         "'op':'cancel','object':'chest','actor':'bob'"},
        {"PUT actors/bob {'pose':{'position':[1,0,0]}}",
         "'op':'actor','actor':'ada','addTags':['key.gold']"},
    };
    client *world = world_from(
        keyed(), "{'settings':{'clock':'manual','trustPlayerPose':true},'objects':[" OBJECTS "]}");
    const char *run = run_id(press(world, "chest", "bob"));
    client *ada = in_role(world, PLAYER);
    new_events(world);
    const answer *got;
    for (transport way = REST; way < TRANSPORTS; way++) {
        for (size_t i = 0; i < COUNT(claims); i++) {
            assert_int_equal(status_by(way, ada, text("POST objects/coin/press {%s}", claims[i]),
                                       text("'op':'press','object':'coin',%s", claims[i]), &got),
                             403);
        }
        for (size_t i = 0; i < COUNT(prying); i++) {
            assert_int_equal(status_by(way, ada, prying[i][0], prying[i][1], &got), 403);
        }
        assert_in_range(status_by(way, ada, text("GET runs/%s", run),
                                  text("'op':'get_run','run':'%s'", run), &got),
                        403, 404);
        status_by(way, ada, text("POST objects/chest/cancel {'actor':'ada','run':'%s'}", run),
                  text("'op':'cancel'," ON_CHEST ",'run':'%s'", run), &got);
        assert_null(strstr(got->body, "bob"));
    }
    expect_events(world, "[]");
    expect_run(world, run, "{'stage':'input'}");
    expect(call(ada, "PUT actors/ada {'pose':{'position':[1,0,0]}}"), "{'outcome':'changed'}");
}

// Plays as bob, and returns all that the role was sent on its socket and could poll.
static const char *seen_by(unsigned role, const char *settings) {
    client *world = world_from(keyed(), "{'settings':{%s},'objects':[" OBJECTS "]}", settings);
    client *watcher = in_role(world, role);
    expect_outcome(press(world, "chest", "bob"), "started");
    websocket *socket = ws_open(watcher, NULL, "stream");
    cancel(world, "chest", "bob");
    expect_outcome(press(world, "coin", "bob"), "committed");
    call(world, "PUT objects/last {'preset':'door'," SECRETS "}");
    const char *seen = call(watcher, "GET events?after=%s", world->cursor)->body;
    for (const char *message = ""; !strstr(message, "\"object\":\"last\"");) {
        message = ws_next(socket)->body;
        seen = text("%s%s", seen, message);
    }
    tcp_close(socket->connection);
    return seen;
}

TEST(events_and_snapshots_hide_secrets_and_other_actors) {
    const char *everything = seen_by(SERVER, "");
    expect_contains(everything, "secret.item");
    expect_contains(everything, "secret.effect");
    for (unsigned role = PLAYER; role <= VIEWER; role *= 2) {
        const char *hidden = seen_by(role, "");
        const char *public = seen_by(role, "'publicRuns':true");
        assert_null(strstr(hidden, "bob"));
        expect_contains(public, "bob");
        assert_null(strstr(hidden, "secret"));
        assert_null(strstr(public, "secret"));
    }
    client *world = world_on(keyed(), OBJECTS);
    set_actor(world, "ada", "'pose':{'position':[0,0,0]}");
    expect(press(in_role(world, PLAYER), "coin", "ada"), "{'item':'secret.item'}");
}
