// Makes a world of the recipe under a third-level heading of the manual.
#ifndef DT_TESTS_RECIPES_H
#define DT_TESTS_RECIPES_H

#include "blackbox.h"

// The only change to the page's text is a manual clock.
static inline client *recipe_from(const char *page, const char *heading) {
    const char *section = strstr(read_file(source_path(page)), text("### %s\n", heading));
    const char *start = section ? strstr(section, "```json\n{") : NULL;
    const char *end = start ? strstr(start, "\n```\n") : NULL;
    assert_non_null(end);
    start += strlen("```json\n{");
    const char *document = text("{'settings':{'clock':'manual'},%.*s", (int)(end - start), start);
    expect(call(client_of(shared_server(), "none"), "POST /v1/check %s", document),
           "{'findings':[]}");
    return world_from(shared_server(), "%s", document);
}

#endif
