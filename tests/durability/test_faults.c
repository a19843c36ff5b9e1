// The whole service on a disk that drops what was not synced, stalls, fails and fills up.
#include "blackbox.h"
#include "unit/faulty_disk.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// How long an answer that must not come is given to show itself.
enum { SILENCE_MS = 150 };

static const char room[] = "{'id':'door','preset':'door'},{'id':'lamp','preset':'toggle'},"
                           "{'id':'chest','preset':'pickup','mode':'disable','item':'gold'}";

static disk_plan *disk;

static server *start_on_new_disk(const char *flags) {
    const char *path = text("%s/plan", temporary_directory());
    write_file(path, &(disk_plan){0}, sizeof(disk_plan));
    int file = open(path, O_RDWR | O_CLOEXEC);
    disk = mmap(NULL, sizeof *disk, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_true(disk != MAP_FAILED);
    close(file);
    return server_start(.flags = flags, .environment = text("TEST_DISK_PLAN=%s", path));
}

static void cut_power(server *running) {
    server_kill(running);
    disk_heal(disk);
    disk->holds_syncs = false;
    disk->syncs_held = 0;
    server_restart(running);
}

static void await_status(const client *caller, const char *path, int status) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (call(caller, "GET %s", path)->status != status) {
        retry_until(deadline_ms, text("status %d from %s", status, path));
    }
}

static const answer *insist(const client *caller, const char *request) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    for (;;) {
        const answer *got = call(caller, "%s", request);
        if (got->status != 503) {
            return got;
        }
        retry_until(deadline_ms, request);
    }
}

static void expect_unavailable(const answer *got) {
    expect_status(got, 503, "{'code':'*','detail':'*'}");
    assert_non_null(header_of(got, "Retry-After"));
}

static websocket *subscribe(const client *world) {
    websocket *socket = ws_open(world, NULL, "stream");
    ws_await(socket, "{'type':'snapshot','last':true}");
    return socket;
}

static tcp *send_only(const client *world, const char *request) {
    tcp *connection = tcp_open(world->server);
    tcp_request(connection, world, "%s", request);
    return connection;
}

static void await_held_sync(void) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (disk->syncs_held == 0) {
        retry_until(deadline_ms, "a sync");
    }
}

static void a_power_cut_does_not_refill_a_looted_chest(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), room);
    expect(press(world, "chest", "ada"), "{'outcome':'committed','item':'gold'}");
    cut_power(world->server);
    expect_refused(press(world, "chest", "bob"), "already_taken");
    expect_events(world, "[{'type':'state','object':'chest'},{'type':'committed','actor':'ada'}]");
    server_stop(world->server);
}

static void nobody_hears_of_a_change_before_its_sync(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), room);
    expect_status(call(world, "PUT consumers/bank"), 201, "{}");
    websocket *subscriber = subscribe(world);
    const char *cursor = string_at(call(world, "GET ."), "cursor");

    disk->holds_syncs = true;
    tcp *taker = send_only(world, "POST objects/chest/press {'actor':'ada','requestId':'r'}");
    await_held_sync();
    const char *const others[] = {
        "POST objects/chest/press {'actor':'bob'}",
        "POST objects/chest/press {'actor':'ada','requestId':'r'}",
        "POST batch {'ops':[{'op':'get','object':'chest'}]}",
        "GET objects/chest",
        "GET objects",
        "GET export",
        "GET stats",
        "GET consumers/bank?waitMs=20000",
        text("GET events?after=%s&waitMs=20000", cursor),
    };
    tcp *waiting[COUNT(others)];
    for (size_t i = 0; i < COUNT(others); i++) {
        waiting[i] = send_only(world, others[i]);
    }
    assert_int_equal(call(world, "GET /healthz")->status, 200); // The loop is not held up.
    assert_false(tcp_readable(taker, SILENCE_MS));
    assert_false(tcp_readable(subscriber->connection, 0));
    for (size_t i = 0; i < COUNT(others); i++) {
        if (tcp_readable(waiting[i], 0)) {
            FAIL("%s was answered before the sync: %s", others[i], tcp_response(waiting[i])->body);
        }
    }

    disk->holds_syncs = false;
    expect_outcome(tcp_response(taker), "committed");
    expect_refused(tcp_response(waiting[0]), "already_taken");
    for (size_t i = 1; i < COUNT(others); i++) {
        expect(tcp_response(waiting[i]), "{}");
    }
    ws_await(subscriber, "{'events':[{'object':'chest','serial':2},'...']}");
    server_stop(world->server);
}

static void a_late_joiner_is_not_shown_what_a_power_cut_may_undo(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), "{'id':'door','preset':'door'}");
    disk->holds_syncs = true;
    send_only(world, "POST objects/door/press {'actor':'ada'}");
    await_held_sync();
    tcp *joiner = tcp_open(world->server);
    tcp_print(joiner, "%s", ws_request(world, NULL, "stream"));
    assert_int_equal(call(world, "GET /healthz")->status, 200);
    (void)tcp_readable(joiner, SILENCE_MS);
    server_kill(world->server);
    const answer *heard = tcp_drain(joiner);
    static const char opened[] = "\"serial\":2";
    assert_null(memmem(heard->body, heard->size, opened, strlen(opened)));
}

static void check_outage(void (*break_disk)(void), const char *cause) {
    client *world = world_on(start_on_new_disk(NULL), room);
    websocket *subscriber = subscribe(world);
    break_disk();
    expect_unavailable(press(world, "chest", "ada", "'requestId':'take'"));
    await_status(world, "/readyz", 503);
    assert_int_equal(call(world, "GET /healthz")->status, 200);
    server_await_log(world->server, cause);
    const answer *seen = call(world, "GET objects/chest");
    if (seen->status != 503) {
        expect(seen, "{'object':{'serial':1}}");
    }

    disk_heal(disk);
    await_status(world, "/readyz", 200); // With no request to prompt it.
    expect_outcome(press(world, "chest", "ada", "'requestId':'take'"), "committed");
    ws_message next = ws_receive(subscriber);
    if (next.opcode == WS_CLOSE) {
        assert_int_equal(subscriber->close_code, 1012);
    } else {
        expect(next.data, "{'events':[{'seq':1,'object':'chest','serial':2},'...']}");
    }
    cut_power(world->server);
    expect_events(world, "[{'type':'state','object':'chest'},{'type':'committed','actor':'ada'}]");
    server_stop(world->server);
}

static void fail_everything(void) {
    disk_fail(disk, 0, INT64_MAX);
}

static void fail_syncs(void) {
    disk->fails_syncs = true;
}

static void failed_writes_give_503_until_the_disk_is_back(void **state) {
    (void)state;
    check_outage(fail_everything, "disk I/O error");
}

static void failed_syncs_give_503_until_the_disk_is_back(void **state) {
    (void)state;
    check_outage(fail_syncs, "disk I/O error");
}

static void a_full_disk_gives_503_until_there_is_room(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), room);
    disk->is_full = true;
    int presses = 0;
    const answer *got;
    while ((got = press(world, "lamp", "ada", "'requestId':'%d'", presses))->status == 200) {
        assert_true(++presses < 10000);
    }
    expect_unavailable(got);
    server_await_log(world->server, "disk is full");
    disk_heal(disk);
    await_status(world, "/readyz", 200);
    expect(press(world, "lamp", "ada", "'requestId':'%d'", presses), "{'object':{'serial':%d}}",
           presses + 2);
    cut_power(world->server);
    expect_object(world, "lamp", "{'serial':%d}", presses + 2);
    server_stop(world->server);
}

// The log between checkpoints is tiny here, so the failures also meet checkpoints and trims.
static void a_retried_press_counts_once_whichever_operation_fails(void **state) {
    (void)state;
    enum { OPERATIONS = 24, PRESSES_EACH = 8 };
    client *world = world_on(start_on_new_disk("--checkpoint-bytes 256 --history-events 4"),
                             "{'id':'lamp','preset':'toggle'}");
    int serial = 1;
    for (int64_t operation = 0; operation < OPERATIONS; operation++) {
        disk_fail(disk, operation, 1);
        for (int i = 0; i < PRESSES_EACH; i++) {
            serial++;
            expect(insist(world,
                          text("POST objects/lamp/press {'actor':'ada','requestId':'%d'}", serial)),
                   "{'outcome':'committed','object':{'serial':%d}}", serial);
        }
    }
    assert_int_equal(disk->failures, OPERATIONS);
    cut_power(world->server);
    expect_object(world, "lamp", "{'serial':%d}", serial);
    server_stop(world->server);
}

static void creating_and_deleting_a_world_outlive_a_failed_sync(void **state) {
    (void)state;
    client *old = world_on(start_on_new_disk(NULL), room);
    client *young = client_of(old->server, "young");
    const char *create = text("PUT . {'objects':[%s]}", room);
    disk->fails_syncs = true;
    expect_unavailable(call(young, "%s", create));
    disk_heal(disk);
    await_status(old, "/readyz", 200);
    expect(insist(young, create), "{'objectCount':3}");

    disk->fails_syncs = true;
    expect_unavailable(call(old, "DELETE ."));
    disk_heal(disk);
    await_status(old, "/readyz", 200);
    int status = insist(old, "DELETE .")->status;
    assert_true(status == 200 || status == 404);
    cut_power(old->server);
    expect(call(old, "GET /v1/worlds"), "{'worlds':[{'id':'young','objectCount':3}]}");
    server_stop(old->server);
}

static void a_timer_that_meets_an_outage_fires_once_after_it(void **state) {
    (void)state;
    client *world = world_from(start_on_new_disk(NULL),
                               "{'objects':[{'id':'vault','preset':'hold','holdMs':0,'item':'gold',"
                               "'payload':{'kind':'delay','durationMs':400}}]}");
    const char *run = run_id(press(world, "vault", "ada"));
    disk->fails_syncs = true;
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (disk->failures == 0 &&
           !matches(call(world, "GET runs/%s", run), "{'run':{'stage':'ended'}}")) {
        retry_until(deadline_ms, "the timer");
    }
    disk_heal(disk);
    expect(insist(world, text("GET events?after=%s&types=committed&waitMs=20000", world->cursor)),
           "{'events':[{'run':'%s','item':'gold'}]}", run);
    server_stop(world->server);
}

static void expect_failed_stop(server *running, const char *cause) {
    assert_int_equal(kill(running->pid, SIGTERM), 0);
    assert_int_equal(server_wait(running), 1);
    const char *complaint = strstr(server_log(running), "the store was not closed");
    assert_true(complaint && strstr(complaint, cause) && strstr(complaint, "detent.db-wal"));
    assert_null(strstr(complaint, "Sanitizer"));
}

// The log has room for the last commits, since it is being reused, but the file cannot grow.
static void a_stop_on_a_full_disk_fails_and_the_file_alone_asks_for_its_log(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), room);
    int serial = 1;
    for (; serial < 200; serial++) {
        expect_outcome(press(world, "lamp", "ada"), "committed");
    }
    const char *store = text("%s/detent.db", world->server->directory);
    server_kill(world->server);
    server_restart(world->server);
    for (int last = serial + 60; serial < last; serial++) {
        expect_outcome(press(world, "lamp", "ada", "'requestId':'%0100d'", serial), "committed");
    }
    disk->is_full = true;
    expect_failed_stop(world->server, "disk is full");
    disk_heal(disk);

    const char *log = text("%s-wal", store);
    const char *aside = text("%s-aside", store);
    assert_int_equal(rename(log, aside), 0);
    command_result refusal = run_detent(NULL, "serve --listen 127.0.0.1:0 --store %s", store);
    assert_int_equal(refusal.status, 1);
    assert_non_null(strstr(refusal.err, "detent.db-wal is missing"));
    assert_int_equal(rename(aside, log), 0);
    server_restart(world->server);
    expect_object(world, "lamp", "{'serial':%d}", serial);
    server_stop(world->server);
    assert_int_not_equal(access(log, F_OK), 0);
}

static void a_stop_does_not_wait_for_a_dead_disk(void **state) {
    (void)state;
    client *world = world_on(start_on_new_disk(NULL), room);
    expect_outcome(press(world, "door", "ada"), "committed");
    fail_everything();
    expect_unavailable(press(world, "lamp", "ada"));
    expect_failed_stop(world->server, "disk I/O error");
    disk_heal(disk);
    server_restart(world->server);
    expect_object(world, "door", "{'value':1}");
    server_stop(world->server);
}

static void an_idle_service_folds_its_log_and_then_leaves_the_disk_alone(void **state) {
    (void)state;
    client *world = world_from(start_on_new_disk(NULL), "{'objects':[%s]}", room);
    expect_outcome(press(world, "door", "ada"), "committed");
    websocket *subscriber = subscribe(world);
    // The fold of a quiet store: a new mark, the log, the file, and the next log's head and mark.
    int64_t syncs = disk->syncs + 5;
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (disk->syncs < syncs) {
        retry_until(deadline_ms, "the fold");
    }
    int64_t operations = disk->operations;
    expect_object(world, "door", "{'value':1}");
    assert_false(tcp_readable(subscriber->connection, 8 * SILENCE_MS));
    assert_int_equal(disk->operations, operations);
    server_stop(world->server);
}

int main(void) {
    setenv("DETENT_BINARY", text("%s/detent_faulty", getenv("DETENT_BUILD_DIR")), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_power_cut_does_not_refill_a_looted_chest),
        cmocka_unit_test(nobody_hears_of_a_change_before_its_sync),
        cmocka_unit_test(a_late_joiner_is_not_shown_what_a_power_cut_may_undo),
        cmocka_unit_test(failed_writes_give_503_until_the_disk_is_back),
        cmocka_unit_test(failed_syncs_give_503_until_the_disk_is_back),
        cmocka_unit_test(a_full_disk_gives_503_until_there_is_room),
        cmocka_unit_test(a_retried_press_counts_once_whichever_operation_fails),
        cmocka_unit_test(creating_and_deleting_a_world_outlive_a_failed_sync),
        cmocka_unit_test(a_timer_that_meets_an_outage_fires_once_after_it),
        cmocka_unit_test(a_stop_on_a_full_disk_fails_and_the_file_alone_asks_for_its_log),
        cmocka_unit_test(a_stop_does_not_wait_for_a_dead_disk),
        cmocka_unit_test(an_idle_service_folds_its_log_and_then_leaves_the_disk_alone),
    };
    return RUN_TESTS(tests);
}
