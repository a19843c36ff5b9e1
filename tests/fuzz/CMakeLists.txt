# Each fuzz_NAME.c is a libFuzzer target in the build that run.sh makes. In any other build it is
# the test fuzz/NAME, which replays corpus/NAME.
add_library(fuzz-helpers STATIC fuzz.c ../unit/sandbox.c ../unit/sandbox_checks.c)
target_include_directories(fuzz-helpers PUBLIC .. ../../core ../../api)
target_link_libraries(fuzz-helpers PUBLIC detent_inspect detent_mirror PkgConfig::CJSON
                      PkgConfig::CRYPTO)
add_library(fuzz-replay OBJECT replay.c)
target_link_libraries(fuzz-replay PUBLIC fuzz-helpers)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS targets)
  string(REGEX REPLACE ".*/fuzz_(.*)\\.c$" "\\1" name ${source})
  add_executable(fuzz_${name} ${source})
  if(DETENT_SANITIZE MATCHES "fuzzer")
    target_link_libraries(fuzz_${name} PRIVATE fuzz-helpers -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz-replay)
    detent_add_test(fuzz/${name} fuzz_${name} tests/fuzz/corpus/${name})
  endif()
endforeach()
target_link_libraries(fuzz_rows PRIVATE detent_service)
target_link_libraries(fuzz_models PRIVATE detent_import)
