#include "json.h"

#include <stdlib.h>

static const dt_limits limits = {
    .nesting = 64, .body_bytes = INT32_MAX, .batch_bytes = INT32_MAX, .document_bytes = INT32_MAX};
static dt_findings findings;
static dt_scanner scanner = {.limits = &limits, .findings = &findings};

json read_json(dt_bytes text) {
    evidence = text;
    dt_scan_start(&scanner, text, 0, (dt_scan_plan){.levels_within = DT_SCAN_DEPTH_MAX});
    CHECK(dt_scan_all(&scanner) && scanner.is_plain && text.size && text.data[0] == '{',
          "answers are well formed", "this is not a JSON object");
    return dt_scan_spans(&scanner);
}

void free_json(void) {
    dt_buffer_free(&scanner.spans);
    evidence = (dt_bytes){0};
}

json find_member(json object, dt_bytes key) {
    EACH_ELEMENT (member, object) {
        if (member->key_end - member->key_start == key.size + 2 &&
            scanner.text.data[member->key_start + 1] == key.data[0] &&
            memcmp(scanner.text.data + member->key_start + 1, key.data, key.size) == 0) {
            return member;
        }
    }
    return NULL;
}

dt_bytes text_of(json value) {
    if (!value || scanner.text.data[value->start] != '"') {
        return (dt_bytes){0};
    }
    return (dt_bytes){scanner.text.data + value->start + 1, value->end - value->start - 2};
}

bool is_true(json value) {
    return value && scanner.text.data[value->start] == 't';
}

int word_of(json value, const dt_names *names) {
    int word = value ? dt_name_find(names, text_of(value)) : 0;
    CHECK(word >= 0, "answers are well formed", "'%.*s' is no known word",
          DT_PRINT(text_of(value)));
    return word;
}

int64_t integer_of(json value) {
    CHECK(value, "answers are well formed", "a number is missing");
    const char *digit = scanner.text.data + value->start;
    bool is_negative = *digit == '-';
    int64_t number = 0;
    for (digit += is_negative; digit < scanner.text.data + value->end; digit++) {
        number = number * 10 + (*digit - '0');
    }
    return is_negative ? -number : number;
}

// It is inside something, so a comma or a bracket ends it.
double real_of(json value) {
    CHECK(value, "answers are well formed", "a number is missing");
    return strtod(scanner.text.data + value->start, NULL);
}

dt_stamp stamp_of(json value, char mark) {
    dt_stamp stamp;
    CHECK(dt_stamp_read(text_of(value), mark, &stamp), "answers are well formed",
          "a cursor or a run id is missing or malformed");
    return stamp;
}

dt_state state_of(json object) {
    return (dt_state){(int32_t)integer_of(MEMBER(object, "value")),
                      (dt_phase)word_of(MEMBER(object, "phase"), &dt_phase_names),
                      integer_of(MEMBER(object, "phaseStart")),
                      integer_of(MEMBER(object, "phaseEnd")), integer_of(MEMBER(object, "serial"))};
}
