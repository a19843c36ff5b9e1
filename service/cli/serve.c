// `detent serve`: puts the process together, and takes it apart. What can be refused without
// touching the store is checked before the store is opened.
#include "cli/commands.h"
#include "cli/process.h"
#include "observe/logs.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// Descriptors that connections may not use up: the store's, the loop's, and those of callers who
// are being turned away.
enum { RESERVED_FILES = 96 };

static int64_t make_room_for_connections(int64_t wanted) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) {
        return wanted;
    }
    // No more than is needed, because libwebsockets sizes a table by it.
    rlim_t needed = (rlim_t)wanted + RESERVED_FILES;
    struct rlimit raised = {needed < files.rlim_max ? needed : files.rlim_max, files.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0) {
        files = raised;
    }
    if (files.rlim_cur >= needed) {
        return wanted;
    }
    int64_t count = (int64_t)files.rlim_cur;
    count = count / 2 > RESERVED_FILES ? count - RESERVED_FILES : count / 2;
    return count < wanted ? count : wanted;
}

static void on_flushed(dt_platform *platform, int64_t duration_us) {
    dt_process *process = DT_CONTAINER(platform, dt_process, loop.platform);
    dt_histogram_add(&process->metrics.flushes, duration_us);
}

static void on_keys_reloaded(dt_key_source *source, bool is_taken) {
    dt_process *process = DT_CONTAINER(source, dt_process, key_source);
    if (is_taken) {
        dt_server_check_keys(process->server);
    } else {
        process->metrics.key_reload_failures++;
    }
}

static bool load_keys(dt_process *process) {
    dt_key_source *source = &process->key_source;
    source->keys = dt_keys_create();
    source->reloaded = on_keys_reloaded;
    if (!source->keys) {
        return dt_complain("memory ran out");
    }
    if (!dt_key_source_load(source, process->options.key_file)) {
        return false;
    }
    return dt_keys_exist(source->keys) || dt_address_is_loopback(&process->address.any) ||
           dt_complain("--listen %s is not a loopback address, so it needs a key: give --key-file "
                       "or DETENT_KEY",
                       process->options.listen);
}

static bool open_store(dt_process *process) {
    char message[DT_STORE_MESSAGE_BYTES];
    char *address = strdup(process->options.store);
    if (!address) {
        return dt_complain("memory ran out");
    }
    // Every user of the machine can read a process's arguments, and this one may hold a password.
    if (dt_is_postgres_address(address)) {
        memset((char *)process->options.store, '*', strlen(address));
    }
    process->store = dt_store_open(address, message);
    free(address);
    return process->store || dt_complain("%s", message);
}

// A store that was never served is left as it was found.
static void close_store(dt_process *process, bool was_served) {
    dt_store *store = process->store;
    if (was_served && store->methods->seal && store->methods->seal(store) != DT_STORE_OK) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "the store was not closed: %s", store->message);
        process->has_failed = true;
    }
    store->methods->close(store);
}

static bool create_host(dt_process *process) {
    const dt_limits *limits = &process->options.limits;
    int error = dt_loop_init(&process->loop, !process->store->never_blocks);
    if (error) {
        return dt_complain("cannot start the event loop: %s", uv_strerror(error));
    }
    process->has_loop = true;
    process->loop.platform.flushed = on_flushed;
    process->host = dt_host_create(&process->loop.platform, process->store, limits);
    if (process->host) {
        process->api =
            dt_api_create(dt_host_as_interface(process->host), limits, process->key_source.keys);
    }
    return process->api || dt_complain("memory ran out");
}

static bool join_cluster(dt_process *process) {
    const dt_options *options = &process->options;
    dt_cluster_config config = {.loop = &process->loop.uv,
                                .host = process->host,
                                .store = process->store,
                                .api = process->api,
                                .lease_ms = options->lease_ms,
                                .rebalance_after_ms = options->rebalance_after_ms};
    if (!process->store->sharing) {
        return !options->advertise || dt_complain("--advertise needs a postgres:// store");
    }
    if (!dt_address_advertise(&process->address, options->advertise, config.self.address,
                              sizeof config.self.address)) {
        return false;
    }
    process->cluster = dt_cluster_join(&config);
    return process->cluster != NULL;
}

static bool create_server(dt_process *process) {
    const dt_options *options = &process->options;
    for (size_t i = 0; i < options->proxies.count; i++) {
        dt_network_parse(options->proxies.items[i], &process->proxies[i]);
    }
    dt_metrics *metrics = &process->metrics;
    metrics->observer = dt_metrics_observer;
    process->server = dt_server_create(&(dt_server_config){
        .loop = &process->loop.uv,
        .api = process->api,
        .host = dt_host_as_interface(process->host),
        .limits = &options->limits,
        .keys = process->key_source.keys,
        .observer = &metrics->observer,
        .peers = process->cluster ? dt_cluster_acceptor(process->cluster) : NULL,
        .listener = process->listener,
        .connections_max = process->connections_max,
        .origins = options->origins.items,
        .origin_count = options->origins.count,
        .proxies = process->proxies,
        .proxy_count = options->proxies.count,
    });
    metrics->host = process->host;
    metrics->api = process->api;
    metrics->server = process->server;
    metrics->limits = &options->limits;
    metrics->started_ms = dt_wall_ms();
    return process->server != NULL;
}

static bool listen_for_scrapers(dt_process *process) {
    return !process->options.metrics_listen ||
           (process->metrics_listener =
                dt_address_listen("--metrics-listen", &process->metrics_address)) >= 0;
}

static bool assemble(dt_process *process) {
    if (!load_keys(process) || !dt_world_files_read(&process->world_files, &process->options)) {
        return false;
    }
    process->connections_max = make_room_for_connections(process->options.limits.connections);
    process->listener = dt_address_listen("--listen", &process->address);
    return process->listener >= 0 && listen_for_scrapers(process) && open_store(process) &&
           create_host(process) && join_cluster(process) && create_server(process) &&
           (process->metrics_listener < 0 ||
            dt_metrics_port_open(&process->metrics_port, &process->loop.uv,
                                 process->metrics_listener, &process->metrics.observer));
}

// The host goes before the server and the API, because it answers the calls that it still holds.
static void dismantle(dt_process *process) {
    bool was_served = process->host && dt_host_has_started(process->host);
    dt_metrics_port_close(&process->metrics_port);
    if (process->server) {
        dt_api_drain(process->api);
        dt_server_close(process->server);
    }
    if (process->cluster) {
        dt_cluster_close(process->cluster);
    }
    if (process->has_loop) {
        dt_loop_settle(&process->loop);
    }
    if (process->host) {
        dt_host_destroy(process->host);
        dt_loop_settle(&process->loop);
    }
    dt_server_destroy(process->server);
    dt_cluster_destroy(process->cluster);
    if (process->api) {
        dt_api_destroy(process->api);
    }
    if (process->has_loop) {
        dt_loop_free(&process->loop);
    }
    if (process->store) {
        close_store(process, was_served);
    }
    if (process->listener >= 0) {
        close(process->listener);
    }
    if (process->metrics_listener >= 0) {
        close(process->metrics_listener);
    }
    dt_world_files_free(&process->world_files);
    dt_keys_destroy(process->key_source.keys);
}

// Left alone, glibc raises both thresholds to the size of the largest block that was freed, and
// then keeps tens of megabytes after one large document.
static void bound_spare_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 2 * DT_MIB);
    mallopt(M_TRIM_THRESHOLD, 4 * DT_MIB);
#endif
}

int dt_serve_command(int argc, char **argv) {
    bound_spare_memory();
    dt_process process = {.listener = -1, .metrics_listener = -1};
    dt_options *options = &process.options;
    if (!dt_options_read(options, argc, argv) ||
        !dt_address_parse("--listen", options->listen, &process.address) ||
        (options->metrics_listen && !dt_address_parse("--metrics-listen", options->metrics_listen,
                                                      &process.metrics_address))) {
        return DT_EXIT_WRONG_CALL;
    }
    dt_logs_start((dt_log_level)options->log_level, (dt_log_format)options->log_format);
    // A caller that has gone and a file that is too large are then errors of the write.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    process.has_failed = !assemble(&process);
    if (!process.has_failed) {
        dt_process_run(&process);
    }
    dismantle(&process);
    return process.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
