add_library(detent_inspect STATIC audit.c dump.c)
target_include_directories(detent_inspect PUBLIC .. ../../core)
target_link_libraries(detent_inspect PUBLIC detent_api)
