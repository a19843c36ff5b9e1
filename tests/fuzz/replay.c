// Stands in for libFuzzer: runs a target once on each file of a folder, under any compiler.
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

int main(int count, char **arguments) {
    char pattern[4096];
    glob_t files;
    MUST(count == 2);
    snprintf(pattern, sizeof pattern, "%s/*", arguments[1]);
    MUST(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        fprintf(stderr, "%s\n", files.gl_pathv[i]);
        dt_buffer content = fuzz_read_file(files.gl_pathv[i]);
        dt_buffer input = fuzz_copy(dt_buffer_bytes(&content));
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        dt_buffer_free(&input);
        dt_buffer_free(&content);
    }
    globfree(&files);
    return 0;
}
