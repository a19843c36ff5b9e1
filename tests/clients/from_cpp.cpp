// The C client's headers compile as C++, link, and take lambdas as callbacks.
#include <detent/focus.h>

#include <memory>
#include <string>

int main() {
    std::string seen;
    dt_mirror_callbacks callbacks = {};
    callbacks.context = &seen;
    callbacks.value = [](void *context, dt_mirror_object *door, int32_t, bool) {
        *static_cast<std::string *>(context) +=
            dt_mirror_door_is_open(door->state.value) ? "open " : "closed ";
    };
    std::unique_ptr<dt_mirror, void (*)(dt_mirror *)> mirror(dt_mirror_create(&callbacks),
                                                             dt_mirror_destroy);
    std::unique_ptr<dt_local_focus, void (*)(dt_local_focus *)> focus(
        mirror ? dt_local_focus_create(mirror.get(), "ada", nullptr) : nullptr,
        dt_local_focus_destroy);
    if (!focus) {
        return 1;
    }
    for (const std::string text : {
             R"({"type":"hello","resumed":false,"now":0,"cursorPrefix":"t.","seq":0,"at":0})",
             R"({"type":"snapshot","last":true,"cursor":"t.0","objects":[{"id":"door","handle":5,
                 "kind":"door","value":0,"phase":"idle","phaseStart":0,"phaseEnd":0,"serial":1}]})",
         }) {
        dt_mirror_feed_text(mirror.get(), text.data(), text.size(), 0);
    }
    const unsigned char flip[] = {0x21, 0x05, 0x02, 0xe8, 0x03};
    dt_mirror_feed_binary(mirror.get(), flip, sizeof flip, 0);
    return seen == "closed open " ? 0 : 1;
}
