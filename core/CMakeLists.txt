# The rules. Only libc is linked, and only include/ is visible from outside.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(detent_core STATIC ${sources})
target_include_directories(detent_core PUBLIC include PRIVATE .)
target_link_libraries(detent_core PUBLIC m)
