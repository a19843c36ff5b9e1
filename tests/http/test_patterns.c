// Every black-box test leans on the matcher, so it must be able to say no.
#include "blackbox.h"

TEST(a_pattern_fails_where_the_answer_differs) {
    static const struct {
        const char *pattern;
        const char *mismatch;
    } rows[] = {
        {"{}", NULL},
        {"{'a':1,'b':{'c':'words here'},'list':[{'x':1},2],'no':false}", NULL},
        {"{'a':'*','b':{'c':'~ds he'},'list':[{},'...'],'gone':null}", NULL},
        {"{'a':2}", ".a: expected 2, got 1"},
        {"{'a':'1'}", ".a: expected \"1\", got 1"},
        {"{'A':1}", ".A: expected 1, got nothing"},
        {"{'a':null}", ".a: expected nothing, got 1"},
        {"{'a':{}}", ".a: expected {}, got 1"},
        {"{'no':true}", ".no: expected true, got false"},
        {"{'gone':'*'}", ".gone: expected \"*\", got nothing"},
        {"{'b':{'c':'words'}}", ".b.c: expected \"words\", got \"words here\""},
        {"{'b':{'c':'~there'}}", ".b.c: expected \"~there\", got \"words here\""},
        {"{'list':[{}]}", ".list.1: expected nothing, got 2"},
        {"{'list':[{},2,3]}", ".list.2: expected 3, got nothing"},
        {"{'list':[{'x':2},'...']}", ".list.0.x: expected 2, got 1"},
    };
    const char *body = json_text("{'a':1,'b':{'c':'words here'},'list':[{'x':1},2],'no':false}");
    const answer *got = answer_of("a sample", body, strlen(body));
    for (size_t row = 0; row < COUNT(rows); row++) {
        const char *found = json_mismatch(got->json, rows[row].pattern);
        assert_string_equal(found ? found : "", rows[row].mismatch ? rows[row].mismatch : "");
    }
    assert_int_equal(integer_at(got, "list.0.x"), 1);
    assert_int_equal(integer_at(got, "list.-1"), 2);
    assert_null(json_at(got->json, "list.2"));
}
