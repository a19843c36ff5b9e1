# The service as it ships, but on the disk of ../unit/faulty_disk.h.
add_executable(detent_faulty ${PROJECT_SOURCE_DIR}/service/cli/main.c faulty/mount.c
               ../unit/faulty_disk.c)
target_include_directories(detent_faulty PRIVATE ..)
target_link_libraries(detent_faulty PRIVATE detent_service PkgConfig::SQLITE)
set_target_properties(detent_faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

detent_add_cmocka_folder(durability detent_support)
