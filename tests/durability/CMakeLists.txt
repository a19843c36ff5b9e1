# The service as it ships, but on the disk of ../unit/faulty_disk.h.
add_executable(detent_faulty ${PROJECT_SOURCE_DIR}/service/cli/main.c faulty/mount.c
               ../unit/faulty_disk.c)
target_include_directories(detent_faulty PRIVATE ..)
target_link_libraries(detent_faulty PRIVATE detent_service PkgConfig::SQLITE)
set_target_properties(detent_faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# And with allocations that fail to order.
add_executable(detent_starved ${PROJECT_SOURCE_DIR}/service/cli/main.c starved/heap.c)
target_link_libraries(detent_starved PRIVATE detent_service PkgConfig::SQLITE)
target_link_options(detent_starved PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
set_target_properties(detent_starved PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

detent_add_cmocka_folder(durability detent_support)
