// Keys, tokens that a game server signs itself, rotation, guests and origins.
#include "gauges.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define KEY "first-key-0123456789-0123456789-0123"
#define NEW_KEY "second-key-0123456789-0123456789-012"
#define DOOR "{'id':'door','preset':'toggle'}"
#define HS256 "{'alg':'HS256'}"
#define LATER "'exp':99999999999"

static char *base64url(const void *data, size_t size) {
    char *out = kept_bytes(size * 2 + 8);
    EVP_EncodeBlock((unsigned char *)out, data, (int)size);
    for (char *at = out; *at; at++) {
        *at = (char)(*at == '+' ? '-' : *at == '/' ? '_' : *at == '=' ? '\0' : *at);
    }
    return out;
}

static const char *signed_token(const char *key, const char *header, const char *claims) {
    header = json_text("%s", header);
    claims = json_text("%s", claims);
    const char *start =
        text("%s.%s", base64url(header, strlen(header)), base64url(claims, strlen(claims)));
    unsigned char digest[32];
    assert_non_null(HMAC(EVP_sha256(), key, (int)strlen(key), (const unsigned char *)start,
                         strlen(start), digest, NULL));
    return text("%s.%s", start, base64url(digest, sizeof digest));
}

static client *world_named_w(server *target) {
    client *world = client_of(target, "w");
    expect(call(world, "PUT . {'objects':[" DOOR "]}"), "{}");
    return world;
}

static int status_of_ada(const client *world, const char *claims) {
    const char *token = signed_token(
        KEY, HS256, text("{'world':'w','role':'player','sub':'ada'," LATER "%s}", claims));
    return call(with_token(world, token), "GET .")->status;
}

TEST(a_revoked_actors_own_signed_token_needs_a_later_iat) {
    client *world = world_named_w(server_start(.key = KEY, .store = "memory"));
    assert_int_equal(status_of_ada(world, ""), 200);
    call(world, "POST actors/ada/revoke");
    double revoked = number_at(call(world, "GET export"), "revocations.0.unixMs") / 1000;
    assert_int_equal(status_of_ada(world, ""), 401);
    assert_int_equal(status_of_ada(world, ",'iat':'now'"), 401);
    assert_int_equal(status_of_ada(world, text(",'iat':%.3f", revoked)), 401);
    assert_int_equal(status_of_ada(world, text(",'iat':%.0f", revoked * 1000)), 401);
    assert_int_equal(status_of_ada(world, text(",'iat':%.3f", revoked + 0.001)), 200);
    server_stop(world->server);
}

TEST(only_health_pages_and_preflights_need_no_credentials) {
    client *world = world_named_w(server_start(.key = KEY));
    client *nobody = with_token(world, NULL);
    client *viewer = as_role(world, "viewer", NULL);
    static const char *const open[] = {"GET /healthz", "GET /readyz", "GET /", "OPTIONS objects"};
    for (size_t i = 0; i < COUNT(open); i++) {
        assert_in_range(call(nobody, "%s", open[i])->status, 200, 204);
    }
    static const char *const closed[] = {"/metrics", "/v1/openapi.json", ".", "stream",
                                         "/v1/worlds/none"};
    for (size_t i = 0; i < COUNT(closed); i++) {
        const answer *got = expect_problem(call(nobody, "GET %s", closed[i]), 401, "unauthorized");
        expect_contains(header_of(got, "WWW-Authenticate"), "Bearer");
        expect_problem(call(with_token(world, NEW_KEY), "GET %s", closed[i]), 401, "unauthorized");
    }
    expect(call(viewer, "GET /v1/openapi.json"), "{'openapi':'*'}");
    expect_problem(call(as_role(world, "server", NULL), "GET /metrics"), 403, "forbidden");
    expect(call(with_headers(nobody, "Authorization: bearer  " KEY), "GET ."), "{'id':'w'}");
    expect_problem(call(with_headers(nobody, "Authorization: Basic " KEY), "GET ."), 401,
                   "unauthorized");
    expect(ws_next(ws_open(nobody, NULL, "stream?token=%s", viewer->token)), "{'type':'hello'}");
}

TEST(a_well_signed_token_with_bad_claims_is_refused_with_the_cause) {
    static const char *const rows[][3] = {
        {"{'alg':'none'}", "{'world':'w','role':'server'," LATER "}", "alg"},
        {"{'alg':'HS512'}", "{'world':'w','role':'server'," LATER "}", "alg"},
        {"{'alg':'HS256','crit':['x']}", "{'world':'w','role':'server'," LATER "}", "crit"},
        {HS256, "{'world':'w','role':'server'}", "exp"},
        {HS256, "{'world':'w','role':'server','exp':'99999999999'}", "exp"},
        {HS256, "{'world':'w','role':'server','exp':1900000000000}", "seconds"},
        {HS256, "{'world':'w','role':'server','exp':1e999}", "seconds"},
        {HS256, "{'world':'w','role':'server','exp':0}", "expired"},
        {HS256, "{'world':'w','role':'server','exp':-1e999}", "expired"},
        {HS256, "{'world':'w','role':'server','nbf':99999999998," LATER "}", "nbf"},
        {HS256, "{'world':'w','role':'server','aud':'shop'," LATER "}", "aud"},
        {HS256, "{'world':'w','role':'server','aud':['shop',['detent']]," LATER "}", "aud"},
        {HS256, "{'world':'w','role':'server','aud':{'a':'detent'}," LATER "}", "aud"},
        {HS256, "{'world':'w','role':'viewer','detent_life':7," LATER "}", "detent_life"},
        {HS256, "{'role':'server'," LATER "}", "world"},
        {HS256, "{'world':'','role':'server'," LATER "}", "world"},
        {HS256, "{'world':'w','role':''," LATER "}", "role"},
        {HS256, "{'world':'w','role':'admin'," LATER "}", "role"},
        {HS256, "{'world':'w','role':'player'," LATER "}", "sub"},
        {HS256, "{'world':'w','role':'player','sub':1e17," LATER "}", "sub"},
        {HS256, "{'world':'w','role':'player','sub':18446744073709551616," LATER "}", "sub"},
        {HS256, "{'world':'w','role':'player','sub':-9223372036854775809," LATER "}", "sub"},
        {HS256, "{'world':'w','role':'player','sub':76561197960287931.5," LATER "}", "sub"},
        {HS256, "{'world':'w','role':'player','sub':'ada\\u0000x'," LATER "}", "JSON"},
        {HS256, "{'world':'w','role':'player','sub':'ada\\uZZZZ'," LATER "}", "JSON"},
        {HS256, "{'world':'w','role':'server','role':'viewer'," LATER "}", "JSON"},
        {HS256, "{'world':'w','role':'server'," LATER "}x", "JSON"},
        {HS256, "", "JSON"},
    };
    client *world = world_named_w(server_start(.key = KEY));
    for (size_t i = 0; i < COUNT(rows); i++) {
        client *caller = with_token(world, signed_token(KEY, rows[i][0], rows[i][1]));
        expect_status(call(caller, "GET ."), 401, "{'detail':'~%s'}", rows[i][2]);
    }
    const char *claims = "{'world':'w','role':'player','sub':17,'iss':'game','nbf':1," LATER "}";
    expect_outcome(press(with_token(world, signed_token(KEY, HS256, claims)), "door", "17"),
                   "committed");
    expect_problem(call(with_token(world, signed_token(NEW_KEY, HS256, claims)), "GET ."), 401,
                   "unauthorized");
}

static const answer *get_with_claims(const client *world, const char *claims) {
    claims = text("{'world':'w','role':'viewer',%s," LATER "}", claims);
    return call(with_token(world, signed_token(KEY, HS256, claims)), "GET .");
}

TEST(a_signers_clock_may_be_a_minute_ahead_and_its_audience_may_be_detent) {
    client *world = world_named_w(server_start(.key = KEY));
    expect(get_with_claims(world, text("'nbf':%lld", (long long)time(NULL) + 59)), "{}");
    expect_status(get_with_claims(world, text("'nbf':%lld", (long long)time(NULL) + 100)), 401,
                  "{'detail':'~nbf'}");
    expect(get_with_claims(world, "'aud':'detent'"), "{}");
    expect(get_with_claims(world, "'aud':['shop','detent'],'life':3,'guest':true"), "{}");
}

TEST(an_integer_sub_keeps_all_of_its_64_bits) {
    static const char *const ids[] = {"76561197960287930", "76561197960287931", "9007199254740993",
                                      "18446744073709551615", "-9223372036854775808"};
    client *world = world_named_w(server_start(.key = KEY));
    for (size_t i = 0; i < COUNT(ids); i++) {
        const char *claims = text(" { 'of:,' : {'sub':1,'a':[2,',:']} ,'world':'w', 'sub' :\n%s ,"
                                  "'role':'player'," LATER "}",
                                  ids[i]);
        expect(
            call(with_token(world, signed_token(KEY, HS256, claims)), "POST objects/door/press {}"),
            "{'run':{'actor':'%s'}}", ids[i]);
    }
}

TEST(a_minted_players_or_viewers_token_ends_with_its_world) {
    static const char *const requests[] = {
        "GET .",  "GET objects",    "GET objects/door",      "GET events",
        "HEAD .", "GET actors/ada", "POST batch {'ops':[]}", "POST objects/door/press {}"};
    enum { VIEWERS_REQUESTS = 5 };
    server *target = server_start(.key = KEY);
    client *world = world_named_w(target);
    client *holders[] = {as_role(world, "player", "ada"), as_role(world, "viewer", NULL)};
    client *game = as_role(world, "server", NULL);
    expect(call(world, "PUT .?prune=true {'objects':[" DOOR "]}"), "{}");
    server_restart(target);
    expect(call(holders[0], "GET ."), "{'id':'w'}");
    expect(call(holders[1], "GET ."), "{'id':'w'}");

    expect_outcome(call(game, "DELETE ."), "changed");
    expect_status(call(game, "PUT . {'objects':[" DOOR "]}"), 201, "{}");
    for (size_t who = 0; who < COUNT(holders); who++) {
        for (size_t i = 0; i < (who ? VIEWERS_REQUESTS : COUNT(requests)); i++) {
            trying("%s", requests[i]);
            assert_int_equal(call(holders[who], "%s", requests[i])->status, 401);
        }
        expect_status(ws_upgrade(tcp_open(target), holders[who], NULL, "stream")->handshake, 401,
                      "{'code':'unauthorized','detail':'~earlier world'}");
    }
    expect_object(world, "door", "{'value':0}");
    expect_committed(press(as_role(game, "player", "ada"), "door", "ada"));
}

TEST(a_connection_does_not_lend_one_callers_rights_to_the_next) {
    client *world = world_named_w(server_start(.key = KEY));
    const client *callers[] = {
        world, with_token(world, NULL),        world, with_token(world, "wrong"),
        world, as_role(world, "viewer", NULL), world};
    static const int statuses[] = {200, 401, 200, 401, 200, 403, 200};
    tcp *connection = tcp_open(world->server);
    for (size_t i = 0; i < COUNT(callers); i++) {
        tcp_request(connection, callers[i], "GET stats");
        assert_int_equal(tcp_response(connection)->status, statuses[i]);
    }
}

TEST(a_token_is_for_one_world_and_mints_none_that_outlives_it) {
    client *world = world_named_w(server_start(.key = KEY));
    const answer *minted = call(world, "POST tokens {'role':'server','ttlMs':600000}");
    client *game = with_token(world, string_at(minted, "token"));
    expect_problem(call(game, "PUT /v1/worlds/other {}"), 403, "forbidden");
    expect_problem(call(game, "GET /v1/worlds"), 403, "forbidden");
    const answer *child = call(game, "POST tokens {'actor':'ada','ttlMs':6000000}");
    assert_true(integer_at(child, "expiresAt") <= integer_at(minted, "expiresAt"));
}

TEST(a_socket_and_a_kept_connection_end_with_their_token) {
    client *world = world_named_w(server_start(.key = KEY));
    const char *claims =
        text("{'world':'w','role':'viewer','exp':%lld}", (long long)time(NULL) + 3);
    client *viewer = with_token(world, signed_token(KEY, HS256, claims));
    websocket *socket = ws_open(viewer, NULL, "stream");
    expect(call(viewer, "GET ."), "{'id':'w'}");
    assert_int_equal(ws_await_close(socket), 4001);
    expect_status(call(viewer, "GET ."), 401, "{'detail':'~expired'}");
}

static void put_keys(const char *path, const char *keys) {
    write_file(path, keys, strlen(keys));
}

TEST(rotation_closes_the_old_keys_sockets_and_no_others) {
    const char *path = text("%s/keys", temporary_directory());
    put_keys(path, KEY "\n");
    server *target = server_start(.flags = text("--key-file %s --log-level debug", path));
    target->options.key = KEY;
    client *old = world_named_w(target);
    client *player = as_role(old, "player", "ada");
    websocket *old_socket = ws_open(with_token(old, NULL), NULL, "stream?token=%s", player->token);

    put_keys(path, NEW_KEY "\n" KEY "\n");
    server_await_log(target, "2 live");
    client *fresh = with_token(old, NEW_KEY);
    websocket *new_socket = ws_open(as_role(fresh, "viewer", NULL), NULL, "stream");
    press(player, "door", "ada");
    ws_await(old_socket, "{'type':'events'}");

    tcp *poll = tcp_open(target);
    tcp_request(poll, player, "GET events?waitMs=60000");
    tcp *upload = tcp_open(target);
    tcp_print(upload, "%s{", request_head(old, "PUT", "/v1/worlds/late", "Content-Length: 2\r\n"));
    await_metric(target, "detent_upload_bytes", 1);

    // An empty or broken file must not open the service to everyone, or lock everyone out.
    put_keys(path, "");
    server_await_log(target, "keys not reloaded");
    expect_problem(call(with_token(old, NULL), "GET ."), 401, "unauthorized");
    assert_true(metric(target, "detent_key_reload_failures_total") == 1);

    put_keys(text("%s.new", path), NEW_KEY);
    assert_int_equal(rename(text("%s.new", path), path), 0);
    assert_int_equal(ws_await_close(old_socket), 4001);
    expect_problem(call(old, "GET ."), 401, "unauthorized");
    expect_problem(call(player, "GET ."), 401, "unauthorized");
    press(fresh, "door", "ada");
    expect_problem(tcp_response(poll), 401, "unauthorized");
    tcp_print(upload, "}");
    expect_problem(tcp_response(upload), 401, "unauthorized");
    ws_send(new_socket, "{'op':'time'}");
    ws_await(new_socket, "{'type':'reply','now':'*'}");

    call(fresh, "GET nowhere/%s?token=" KEY, player->token);
    assert_null(strstr(server_log(target), "0123456789"));
    assert_null(strstr(server_log(target), strrchr(player->token, '.')));
}

TEST(the_first_key_signs_whichever_key_asks) {
    const char *path = text("%s/keys", temporary_directory());
    put_keys(path, NEW_KEY "\n" KEY "\n");
    server *target = server_start(.flags = text("--key-file %s", path));
    target->options.key = KEY;
    client *player = as_role(world_named_w(target), "player", "ada");
    put_keys(path, NEW_KEY "\n");
    server_await_log(target, "1 live");
    expect_committed(press(player, "door", "ada"));
}

// Kubernetes updates a secret by renaming a link to a new folder.
TEST(a_swapped_link_or_a_sighup_reloads_the_keys) {
    const char *folder = temporary_directory();
    const char *versions[] = {temporary_directory(), temporary_directory()};
    put_keys(text("%s/keys", versions[0]), KEY);
    put_keys(text("%s/keys", versions[1]), NEW_KEY "\n" KEY);
    assert_int_equal(symlink(versions[0], text("%s/..data", folder)), 0);
    assert_int_equal(symlink("..data/keys", text("%s/keys", folder)), 0);
    server *target = server_start(.flags = text("--key-file %s/keys", folder));
    assert_int_equal(symlink(versions[1], text("%s/..next", folder)), 0);
    assert_int_equal(rename(text("%s/..next", folder), text("%s/..data", folder)), 0);
    server_await_log(target, "2 live");

    // Cutting a file short by its name closes nothing, so only the signal can tell of it.
    assert_int_equal(truncate(text("%s/keys", folder), sizeof NEW_KEY), 0);
    assert_int_equal(kill(target->pid, SIGHUP), 0);
    server_await_log(target, "1 live");
    expect_problem(call(with_token(client_of(target, NULL), KEY), "GET /v1/worlds"), 401,
                   "unauthorized");
}

static const answer *guest_token(const client *world, const char *forwarded_for) {
    client *guest = with_token(world, NULL);
    return call(with_headers(guest, "X-Forwarded-For: %s", forwarded_for), "POST tokens {}");
}

TEST(a_guest_picks_neither_its_actor_nor_its_role_nor_its_address) {
    server *target = server_start(.key = KEY, .flags = "--guest-rate 4");
    client *world = world_from(target, "{'settings':{'guests':true},'objects':[" DOOR "]}");
    client *nobody = with_token(world, NULL);
    const answer *first = expect(guest_token(world, "192.0.2.1"), "{'role':'player'}");
    const char *actor = string_at(first, "actor");
    expect_outcome(press(with_token(world, string_at(first, "token")), "door", actor), "committed");
    for (int i = 2; i <= 4; i++) {
        assert_string_not_equal(string_at(guest_token(world, text("192.0.2.%d", i)), "actor"),
                                actor);
    }
    const answer *got = expect_problem(guest_token(world, "192.0.2.9"), 429, "rate_limited");
    assert_non_null(header_of(got, "Retry-After"));

    target->options.flags = NULL;
    server_restart(target);
    expect_problem(call(nobody, "POST tokens {'role':'server'}"), 403, "forbidden");
    expect_problem(call(nobody, "POST tokens {'actor':'%s'}", actor), 403, "forbidden");
    expect_problem(guest_token(world_on(target, DOOR), "192.0.2.1"), 401, "unauthorized");
}

TEST(a_guest_renews_as_the_same_actor_while_guests_are_on) {
    const int64_t hour_ms = 3600000;
    server *target = server_start(.key = KEY, .flags = "--guest-rate 1");
    client *world = world_from(target, "{'settings':{'guests':true},'objects':[" DOOR "]}");
    const answer *got = call(with_token(world, NULL), "POST tokens {'ttlMs':60000}");
    const char *actor = string_at(got, "actor");
    int64_t minted_ms = integer_at(got, "expiresAt") - 60000;
    client *guest = with_token(world, string_at(got, "token"));
    for (int i = 0; i < 2; i++) {
        got = expect(call(guest, "POST tokens {}"), "{'role':'player','actor':'%s'}", actor);
        assert_in_range(integer_at(got, "expiresAt") - minted_ms, hour_ms, hour_ms + PATIENCE_MS);
        guest = with_token(world, string_at(got, "token"));
    }
    expect_committed(press(guest, "door", actor));
    got = call(guest, "POST tokens {'actor':'%s','ttlMs':900000000}", actor);
    assert_in_range(integer_at(got, "expiresAt") - minted_ms, 24 * hour_ms, 25 * hour_ms);

    expect_problem(call(guest, "POST tokens {'actor':'ada'}"), 403, "forbidden");
    expect_problem(call(guest, "POST tokens {'role':'server'}"), 403, "forbidden");
    expect_problem(call(guest, "POST tokens {'role':'viewer'}"), 403, "forbidden");
    expect_problem(call(as_role(world, "player", actor), "POST tokens {}"), 403, "forbidden");
    expect(call(world, "PUT . {'settings':{'guests':false}}"), "{}");
    expect_status(call(guest, "POST tokens {}"), 403, "{'detail':'~guests'}");
    expect_outcome(call(world, "DELETE ."), "changed");
    expect_status(call(world, "PUT . {'settings':{'guests':true}}"), 201, "{}");
    expect_problem(call(guest, "POST tokens {}"), 401, "unauthorized");
}

static void spend_allowance(const client *caller) {
    for (int i = 0; call(caller, "GET .")->status != 429; i++) {
        assert_true(i < 100);
    }
}

TEST(each_viewers_token_has_an_allowance_and_a_players_tokens_share_one) {
    server *target = server_start(.key = KEY, .flags = "--player-rate 1 --player-burst 2");
    client *world = world_on(target, DOOR);
    for (int i = 0; i < 20; i++) {
        client *viewer = as_role(world, "viewer", i % 2 ? "crowd" : NULL);
        websocket *socket = ws_open(viewer, NULL, "stream");
        ws_send(socket, "{'op':'time'}");
        expect(ws_await(socket, "{'type':'reply'}"), "{'error':null}");
        tcp_close(socket->connection);
        spend_allowance(viewer);
    }
    int64_t start_ms = monotonic_ms();
    int64_t granted = 0;
    for (int i = 0; i < 20; i++) {
        const answer *got = call(world, "POST tokens {'actor':'ada','ttlMs':%d}", 100000 + i);
        granted += call(with_token(world, string_at(got, "token")), "GET .")->status == 200;
    }
    assert_in_range(granted, 2, 3 + (monotonic_ms() - start_ms) / 1000);
}

TEST(behind_a_trusted_proxy_each_client_has_its_own_guest_rate) {
    server *target = server_start(.key = KEY, .flags = "--guest-rate 1 --trusted-proxy 127.0.0.1 "
                                                       "--trusted-proxy 10.0.0.0/12");
    client *world = world_from(target, "{'settings':{'guests':true}}");
    static const struct {
        const char *forwarded_for;
        bool is_new;
    } rows[] = {
        {"192.0.2.1", true},
        {"192.0.2.2", true},
        {"192.0.2.3, 192.0.2.1", false},
        {"192.0.2.1, 10.15.0.1", false},
        {"192.0.2.1, 10.16.0.1", true},
        {"::ffff:192.0.2.2", false},
        {"2001:db8::1", true},
        {"2001:db8::2", false},
        {"192.0.2.4:50123", true},
        {"192.0.2.4:50124, 10.0.0.1:80", false},
        {"[2001:db8:1::1]:443", true},
        {"[2001:db8:1::2]", false},
        {"192.0.2.5\nX-Forwarded-For: 10.0.0.1", true},
        {"192.0.2.6\nx-forwarded-for: 10.0.0.1", true},
        {"192.0.2.7\nX-Forwarded-For: 192.0.2.5", false},
        {"nonsense", true},
        {"192.0.2.8, nonsense", false},
        {"other nonsense", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(guest_token(world, rows[i].forwarded_for)->status != 429, rows[i].is_new);
    }
}

TEST(with_no_key_a_web_page_cannot_drive_the_service) {
    static const char *const foreign[] = {
        "Host: evil.example",
        "Host: localhost.evil.example",
        "Host: 127.0.0.1.evil.example:80",
        "Origin: https://evil.example",
        "Origin: http://localhost.evil.example",
        "Origin: null",
    };
    static const char *const local[] = {"Host: LOCALHOST:1", "Host: [::1]:7770",
                                        "Origin: 127.0.0.1", "Origin: http://localhost:5173",
                                        "Origin: https://game.example"};
    client *world = world_on(server_start(.flags = "--cors-origin https://game.example"), DOOR);
    for (size_t i = 0; i < COUNT(foreign); i++) {
        client *page = with_headers(world, "%s", foreign[i]);
        const answer *got = expect_problem(press(page, "door", "ada"), 403, "forbidden");
        assert_null(header_of(got, "Access-Control-Allow-Origin"));
        expect_problem(ws_upgrade(tcp_open(world->server), page, NULL, "stream")->handshake, 403,
                       "forbidden");
    }
    expect_events(world, "[]");
    for (size_t i = 0; i < COUNT(local); i++) {
        expect_outcome(press(with_headers(world, "%s", local[i]), "door", "ada"), "committed");
    }
}

static const answer *in_version_1_0(const client *caller, const char *method, const char *path) {
    char *head = text("%s", request_head(caller, method, path, ""));
    strstr(head, " HTTP/1.1")[strlen(" HTTP/1.")] = '0';
    tcp *connection = tcp_open(caller->server);
    tcp_print(connection, "%s", head);
    return tcp_response(connection);
}

TEST(with_no_key_a_request_through_a_proxy_is_refused) {
    static const char *const marks[] = {"Forwarded: for=192.0.2.1", "X-Forwarded-For: 127.0.0.1",
                                        "x-forwarded-proto: https", "X-Forwarded-Anything: 1",
                                        "X-Real-IP: 192.0.2.1",     "via: 1.1 cache"};
    const char *refusal = "{'code':'forbidden','detail':'~--key-file'}";
    client *open = world_on(server_start(.flags = "--trusted-proxy 127.0.0.1"), DOOR);
    client *keyed = world_on(shared_server_with_key(), DOOR);
    for (size_t i = 0; i < COUNT(marks); i++) {
        client *outsider = with_headers(open, "%s", marks[i]);
        expect_status(call(outsider, "DELETE ."), 403, "%s", refusal);
        expect_status(call(outsider, "GET /metrics"), 403, "%s", refusal);
        expect_status(ws_upgrade(tcp_open(open->server), outsider, NULL, "stream")->handshake, 403,
                      "%s", refusal);
        expect_committed(press(with_headers(keyed, "%s", marks[i]), "door", "ada"));
    }
    expect_status(in_version_1_0(open, "DELETE", "."), 403, "%s", refusal);
    expect(in_version_1_0(open, "GET", "/readyz"), "{'status':'ready'}");
    expect(in_version_1_0(keyed, "GET", "."), "{'objectCount':1}");
    expect_object(open, "door", "{'value':0}");
}

TEST(an_allowed_origin_can_read_errors_and_another_can_read_nothing) {
    server *target =
        server_start(.key = KEY, .flags = "--max-body-bytes 64",
                     .environment = "DETENT_CORS_ORIGIN=https://a.example,https://b.example");
    client *world = world_named_w(target);
    client *page = with_headers(world, "Origin: https://b.example");
    const answer *preflight = call(with_token(page, NULL), "OPTIONS objects/door/press");
    assert_int_equal(preflight->status, 204);
    expect_contains(header_of(preflight, "Access-Control-Allow-Headers"), "Authorization");
    expect_contains(header_of(preflight, "Access-Control-Allow-Methods"), "DELETE");
    const answer *answers[] = {preflight, press(page, "door", "ada"), press(page, "gate", "ada"),
                               press(with_token(page, "wrong"), "door", "ada"),
                               press(page, "door", repeated(100, "a", ""))};
    for (size_t i = 0; i < COUNT(answers); i++) {
        expect_contains(header_of(answers[i], "Access-Control-Allow-Origin"), "https://b.example");
    }
    // An engine that is no browser may send any Origin, and its credentials are what count.
    const answer *got = press(with_headers(world, "Origin: https://c.example"), "door", "ada");
    assert_null(header_of(expect_outcome(got, "committed"), "Access-Control-Allow-Origin"));
}
