# The benchmark's programs. They are built with the tests, and run only by run.sh.
add_executable(bench_load load/audience.c load/main.c load/pressers.c load/wire.c)
target_link_libraries(bench_load PRIVATE detent_api)

add_executable(bench_bare bare.c)
target_compile_definitions(bench_bare PRIVATE _GNU_SOURCE)

add_executable(bench_core core.c ../unit/sandbox.c)
target_link_libraries(bench_core PRIVATE detent_whitebox)

add_executable(bench_areas areas.c ../unit/sandbox.c)
target_link_libraries(bench_areas PRIVATE detent_whitebox)

add_executable(bench_movement movement.c ../unit/sandbox.c)
target_link_libraries(bench_movement PRIVATE detent_whitebox)

# Embree is no part of the product, and the tests build without it.
add_executable(bench_sight EXCLUDE_FROM_ALL sight.c ../unit/sandbox.c)
target_link_libraries(bench_sight PRIVATE detent_whitebox embree3)
