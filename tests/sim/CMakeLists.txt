# The simulator, and the scripts that share its checks. See docs/guarantees.md.
add_library(sim_basics STATIC basics.c frames.c heap.c json.c stand_ins.c)
target_link_libraries(sim_basics PUBLIC detent_whitebox)
target_link_options(sim_basics PUBLIC
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=clock_gettime
                    LINKER:--wrap=RAND_bytes,--undefined=__wrap_RAND_bytes,--undefined=__wrap_malloc)

add_library(simulation OBJECT answers.c audit.c books.c calls.c cheats.c disk.c endings.c geometry.c
            grammar.c ledger.c level.c market.c phrases.c places.c process.c readers.c referee.c
            requests.c schedule.c subscribers.c views.c watchers.c)
target_link_libraries(simulation PUBLIC sim_basics)

add_executable(detent_sim main.c)
target_link_libraries(detent_sim PRIVATE simulation)
set_target_properties(detent_sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
detent_add_test(sim/seeds detent_sim --seeds 30 --jobs 2 --thorough)
detent_add_test(sim/cheats detent_sim --levels --seed 31 --seeds 200 --jobs 2)
detent_add_test(sim/views detent_sim --views --seed 231 --seeds 30 --jobs 2)
detent_add_test(sim/replay detent_sim --seed 1001 --seeds 2 --twice)

foreach(script allocations checkpoints rollouts)
  add_executable(sim_${script} ${script}.c)
  target_link_libraries(sim_${script} PRIVATE simulation)
  detent_add_test(sim/${script} sim_${script})
endforeach()

# The longest start first, so that no core is idle at the end.
set_tests_properties(sim/allocations sim/seeds sim/cheats PROPERTIES COST 100)

# Its links take the place of the service's own.
file(GLOB cluster_sources CONFIGURE_DEPENDS cluster/*.c)
add_executable(sim_cluster ${cluster_sources})
target_link_libraries(sim_cluster PRIVATE sim_basics)
detent_add_test(sim/cluster sim_cluster 24)

# Optimised together with the product, an allocation could move past the switch that fails it.
set_target_properties(simulation sim_basics sim_cluster PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
