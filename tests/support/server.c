#include "server.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS_MAX = 1024, SIGNALLED = 128, CANNOT_RUN = 127, LOG_TAIL_BYTES = 8000 };

typedef struct words {
    char *items[WORDS_MAX + 1];
    size_t count;
} words;

static server *newest;

static void add_word(words *list, char *word) {
    assert_true(list->count < WORDS_MAX);
    list->items[list->count++] = word;
}

static void add_words(words *list, const char *line) {
    char *rest = NULL;
    for (char *word = strtok_r(text("%s", line ? line : ""), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        add_word(list, word);
    }
}

static pid_t spawn(const char *arguments, const char *environment, int out, int err) {
    char *binary = getenv("DETENT_BINARY");
    if (!binary) {
        FAIL("set DETENT_BINARY to the built program, or run the test with ctest");
    }
    words command = {{binary}, 1};
    add_words(&command, arguments);
    words variables = {0};
    add_words(&variables, environment);
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "DETENT_", strlen("DETENT_")) != 0) {
            add_word(&variables, *variable);
        }
    }
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
            dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0) {
            execve(binary, command.items, variables.items);
        }
        perror(binary);
        _exit(CANNOT_RUN);
    }
    assert_true(child > 0);
    return child;
}

// A process that does not end in time is killed, which its status then shows.
static int reap(pid_t child) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (monotonic_ms() > deadline_ms) {
            (void)kill(child, SIGKILL);
        }
        retry_until(INT64_MAX, "a process to end");
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static int open_for_appending(const char *directory, const char *name) {
    int file =
        open(text("%s/%s", directory, name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    assert_true(file >= 0);
    return file;
}

const char *server_log(const server *target) {
    return read_file(text("%s/stderr", target->directory));
}

static const char *log_tail(const server *target) {
    const char *log = server_log(target);
    size_t size = strlen(log);
    return size > LOG_TAIL_BYTES ? log + size - LOG_TAIL_BYTES : log;
}

void server_await_log(const server *target, const char *part) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (!strstr(server_log(target), part)) {
        retry_until(deadline_ms, text("\"%s\" in the log", part));
    }
}

int server_wait(server *running) {
    assert_true(running->pid > 0);
    int status = reap(running->pid);
    running->pid = 0;
    (void)close(running->output);
    return status;
}

static int end_with(server *running, int signal) {
    assert_true(running->pid > 0);
    (void)kill(running->pid, signal);
    return server_wait(running);
}

static void await_listening(server *starting) {
    static const char prefix[] = "listening on ";
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    char line[256] = "";
    size_t size = 0;
    while (!strchr(line, '\n') && wait_for_descriptor(starting->output, POLLIN, deadline_ms)) {
        ssize_t got = read(starting->output, line + size, sizeof line - 1 - size);
        if (got <= 0) {
            break;
        }
        size += (size_t)got;
    }
    const char *colon = strrchr(line, ':');
    if (!colon || strncmp(line, prefix, strlen(prefix)) != 0) {
        int status = end_with(starting, SIGKILL);
        FAIL("the server did not start (status %d): %s\n%s", status, line, log_tail(starting));
    }
    starting->port = (int)strtol(colon + 1, NULL, 10);
    starting->url = text("http://127.0.0.1:%d", starting->port);
}

static void launch(server *target) {
    const server_options *options = &target->options;
    const char *arguments =
        text("serve --listen 127.0.0.1:%d --store %s %s", options->same_port ? target->port : 0,
             options->store ? options->store : text("%s/detent.db", target->directory),
             options->flags ? options->flags : "");
    const char *environment = text("%s %s", options->environment ? options->environment : "",
                                   options->key ? text("DETENT_KEY=%s", options->key) : "");
    int output[2];
    assert_int_equal(pipe2(output, O_CLOEXEC), 0);
    int log = open_for_appending(target->directory, "stderr");
    target->pid = spawn(arguments, environment, output[1], log);
    target->output = output[0];
    (void)close(output[1]);
    (void)close(log);
    await_listening(target);
}

server *server_start_with(server_options options) {
    server *started = kept_bytes(sizeof *started);
    *started = (server){.options = options, .directory = temporary_directory(), .older = newest};
    newest = started;
    launch(started);
    return started;
}

static bool has_died(const server *running) {
    siginfo_t child = {0};
    return waitid(P_PID, (id_t)running->pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           child.si_pid != 0;
}

// After a crash the later tests get a new server, and servers_finish reports the old one.
static server *share(server **shared, const char *key) {
    if (!*shared || !(*shared)->pid || has_died(*shared)) {
        *shared = server_start(.key = key);
    }
    return *shared;
}

server *shared_server(void) {
    static server *shared;
    return share(&shared, NULL);
}

server *shared_server_with_key(void) {
    static server *shared;
    return share(&shared, "a-key-that-the-tests-share-0123456789");
}

void server_stop(server *running) {
    int status = end_with(running, SIGTERM);
    if (status != 0) {
        FAIL("the server ended with status %d:\n%s", status, log_tail(running));
    }
}

void server_kill(server *running) {
    int status = end_with(running, SIGKILL);
    if (status != SIGNALLED + SIGKILL) {
        FAIL("the server had already ended with status %d:\n%s", status, log_tail(running));
    }
}

void server_restart(server *target) {
    if (target->pid) {
        server_kill(target);
    }
    launch(target);
}

int servers_finish(int failures) {
    for (server *each = newest; each; each = each->older) {
        int status = each->pid ? end_with(each, SIGTERM) : 0;
        if (status != 0) {
            (void)fprintf(stderr, "a server ended with status %d:\n%s", status, log_tail(each));
            failures++;
        }
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

command_result run_detent(const char *environment, const char *arguments, ...) {
    va_list values;
    va_start(values, arguments);
    const char *line = text_from(arguments, values);
    va_end(values);
    const char *directory = temporary_directory();
    int out = open_for_appending(directory, "stdout");
    int err = open_for_appending(directory, "stderr");
    int status = reap(spawn(line, environment, out, err));
    (void)close(out);
    (void)close(err);
    return (command_result){status, read_file(text("%s/stdout", directory)),
                            read_file(text("%s/stderr", directory))};
}
