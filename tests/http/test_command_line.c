// Starting, refusing to start, and stopping.
#include "gauges.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define KEY "a-key-for-the-command-line-0123456789"
#define DOOR "{'id':'door','preset':'toggle'}"
#define SERVE "serve --listen 127.0.0.1:0 --store memory "

static const char *file_with(const char *name, const char *json) {
    const char *path = text("%s/%s", temporary_directory(), name);
    json = json_text("%s", json);
    write_file(path, json, strlen(json));
    return path;
}

static void expect_one_line(command_result got, int status, const char *part) {
    expect_contains(got.err, part);
    assert_int_equal(got.status, status);
    assert_string_equal(got.out, "");
    assert_string_equal(strchr(got.err, '\n'), "\n");
}

TEST(a_wrong_call_gets_one_line_that_names_the_fault) {
    static const char *const rows[][3] = {
        {"", "", "name a command"},
        {"", "sevre", "'sevre'"},
        {"", SERVE "--lisen x", "--lisen"},
        {"", SERVE "extra", "'extra'"},
        {"", SERVE "--world", "--world needs a value"},
        {"", SERVE "--world --log-level warn", "--world needs a value"},
        {"", SERVE "--max-objects=0", "from 1 to"},
        {"", SERVE "--max-objects 1e3", "'1e3'"},
        {"", SERVE "--max-objects 99999999999999999999", "--max-objects"},
        {"", SERVE "--log-level loud", "debug, info, warn, error"},
        {"", SERVE "--cors-origin https://game.example/", "no path"},
        {"", SERVE "--trusted-proxy 10.0.0.0/33", "--trusted-proxy"},
        {"", SERVE "--listen 7770", "HOST:PORT"},
        {"", SERVE "--listen 127.0.0.1:65536", "HOST:PORT"},
        {"", SERVE "--log-level a\nb", "a\\x0ab"},
        {"DETENT_MAX_OBJECTS=many", SERVE, "DETENT_MAX_OBJECTS"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        expect_one_line(run_detent(rows[i][0], "%s", rows[i][1]), 2, rows[i][2]);
    }
}

TEST(what_cannot_be_served_gets_one_line_and_leaves_no_store) {
    server *running = server_start();
    const char *store = text("%s/new.db", temporary_directory());
    const char *world = file_with("hall.json", "{}");
    const char *const rows[][3] = {
        {"", text("--listen 127.0.0.1:%d", running->port), "in use"},
        {"", "--listen 0.0.0.0:0", "needs a key"},
        {"DETENT_KEY=short", "", "too short"},
        {"", text("--key-file %s", file_with("keys", KEY "\nshort")), "line 2"},
        {"DETENT_KEY=" KEY, text("--key-file %s", file_with("keys", "")), "no key"},
        {"", text("--key-file %s.none", world), "No such file"},
        {"", text("--world %s.none", world), "No such file"},
        {"", text("--world %s --world %s", world, file_with("hall.json", "{}")), "same world"},
        {"", text("--store %s/none/x.db", running->directory), "none/x.db"},
        {"", text("--store %s/detent.db", running->directory), "detent.db"},
        {"", text("--store %s", file_with("notes.txt", repeated(99, "notes", " "))), "notes.txt"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        expect_one_line(run_detent(rows[i][0], SERVE "--store %s %s", store, rows[i][1]), 1,
                        rows[i][2]);
        assert_int_not_equal(access(store, F_OK), 0);
    }
}

TEST(help_has_every_limit_with_its_variable_and_default) {
    command_result help = run_detent(NULL, "--help");
    assert_int_equal(help.status, 0);
    assert_string_equal(run_detent(NULL, "serve --help").out, help.out);
    expect_contains(help.out, "--key-file FILE  (DETENT_KEY_FILE)");
    const char *metrics = call(client_of(shared_server(), NULL), "GET /metrics")->body;
    static const char start[] = "\ndetent_limit{flag=\"";
    expect_contains(metrics, start);
    for (const char *at = metrics; (at = strstr(at, start));) {
        at += strlen(start);
        const char *entry =
            strstr(help.out, text("  --%.*s N  (DETENT_", (int)strcspn(at, "\""), at));
        assert_non_null(entry);
        const char *usual = strstr(entry, " Default");
        const char *next_entry = strstr(entry, "\n  --");
        assert_true(usual && (!next_entry || usual < next_entry));
        assert_int_equal(strtoll(usual + strlen(" Default"), NULL, 10),
                         strtoll(strchr(at, ' '), NULL, 10));
    }
    expect_contains(run_detent(NULL, "--version").out, "detent 0.");
}

TEST(a_flag_wins_over_its_variable) {
    server *target =
        server_start(.environment = "DETENT_MAX_OBJECTS=7 DETENT_MAX_WORLDS=8 DETENT_KEY=",
                     .flags = "--max-worlds=9");
    assert_true(metric(target, "detent_limit{flag='max-objects'}") == 7);
    assert_true(metric(target, "detent_limit{flag='max-worlds'}") == 9);
}

TEST(a_world_file_is_pruned_keeps_state_and_is_fatal_when_wrong) {
    const char *first =
        file_with("hall.json", "{'objects':[" DOOR ",{'id':'old','preset':'door'}]}");
    const char *other = file_with("yard.v2.json", "{}");
    server *target = server_start(.environment = text("DETENT_WORLD=%s,%s", first, other));
    client *hall = client_of(target, "hall");
    expect(call(hall, "GET /v1/worlds"), "{'worlds':[{'id':'hall'},{'id':'yard.v2'}]}");
    press(hall, "door", "ada");
    server_stop(target);

    const char *wrong = file_with("hall.json", "{'objects':[\n{'id':'door','presett':'door'}]}");
    command_result got =
        run_detent(NULL, SERVE "--store %s/detent.db --world %s", target->directory, wrong);
    assert_int_equal(got.status, 1);
    assert_string_equal(got.out, "");
    expect_contains(got.err, "hall.json:2:14: unknown_field");

    target->options.flags =
        text("--world %s", file_with("hall.json", "{'objects':[" DOOR
                                                  ",{'id':'new','preset':'hold','holdMs':-5}]}"));
    server_restart(target);
    expect(call(hall, "GET objects"), "{'objects':[{'id':'door','value':1},{'id':'new'}]}");
    expect_contains(server_log(target), "clamped");
}

TEST(readiness_fails_first_while_calls_are_still_served) {
    server *target = server_start(.flags = "--drain-delay-ms 600000", .key = KEY);
    client *world = world_on(target, DOOR);
    const char *address = text("DETENT_LISTEN=127.0.0.1:%d", target->port);
    assert_int_equal(run_detent(address, "health").status, 0);
    assert_int_equal(kill(target->pid, SIGINT), 0);
    server_await_log(target, "stopping");
    assert_non_null(
        header_of(expect_problem(call(world, "GET /readyz"), 503, "unavailable"), "Retry-After"));
    expect_one_line(run_detent(address, "health"), 1, "not ready");
    expect(call(world, "GET /healthz"), "{}");
    assert_string_equal(
        header_of(expect_outcome(press(world, "door", "ada"), "committed"), "Connection"), "close");
    server_stop(target);
    expect_one_line(run_detent(address, "health"), 1, "no answer");
}

TEST(a_stop_answers_every_write_that_it_kept_and_tells_those_who_wait) {
    server *target = server_start();
    client *world = world_on(target, DOOR);
    client *quiet = world_on(target, DOOR);
    int64_t serial = integer_at(object_of(world, "door"), "serial");
    websocket *socket = ws_open(world, NULL, "stream");
    tcp *poll = tcp_open(target);
    tcp_request(poll, quiet, "GET events?waitMs=60000");
    tcp *unfinished = tcp_open(target);
    tcp_print(unfinished, "%s{", request_head(world, "PUT", ".", "Content-Length: 9\r\n"));
    tcp *callers[32];
    const char *one =
        json_text("%s{'actor':'ada'}",
                  request_head(world, "POST", "objects/door/press", "Content-Length: 15\r\n"));
    for (size_t i = 0; i < COUNT(callers); i++) {
        callers[i] = tcp_open(target);
        tcp_print(callers[i], "%s", repeated(20, one, ""));
    }
    ws_await(socket, "{'type':'events'}");
    assert_int_equal(kill(target->pid, SIGTERM), 0);
    assert_int_equal(ws_await_close(socket), 1012);
    tcp_close(socket->connection);
    expect(tcp_response(poll), "{'events':[]}");
    assert_int_equal(server_wait(target), 0);
    for (size_t i = 0; i < COUNT(callers); i++) {
        for (const char *at = tcp_drain(callers[i])->body; (at = strstr(at, "HTTP/1.1 200"));
             at++) {
            serial++;
        }
    }
    server_restart(target);
    expect_object(world, "door", "{'serial':%lld}", (long long)serial);
}

TEST(systemd_is_told_of_readiness_and_of_stopping) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = text("%s/notify", temporary_directory());
    assert_true(strlen(path) < sizeof address.sun_path);
    memcpy(address.sun_path, path, strlen(path) + 1);
    tcp manager = {socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    assert_int_equal(bind(manager.descriptor, (struct sockaddr *)&address, sizeof address), 0);
    server_stop(server_start(.environment = text("NOTIFY_SOCKET=%s", path)));
    char heard[18] = "";
    assert_true(tcp_read(&manager, heard, sizeof heard - 1));
    assert_string_equal(heard, "READY=1STOPPING=1");
    tcp_close(&manager);
}
