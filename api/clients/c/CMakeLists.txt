# Stands alone, or joins a game's build through add_subdirectory.
cmake_minimum_required(VERSION 3.22)
project(detent_mirror LANGUAGES C)

option(DETENT_MIRROR_EXAMPLE "Build the example, which needs libwebsockets" ${PROJECT_IS_TOP_LEVEL})

find_package(PkgConfig REQUIRED)
pkg_check_modules(MIRROR_CJSON REQUIRED IMPORTED_TARGET libcjson)

add_library(detent_mirror STATIC src/binary.c src/clock.c src/index.c src/mirror.c src/parse.c
            src/read.c src/text.c src/words.c)
target_compile_features(detent_mirror PRIVATE c_std_11)
target_include_directories(detent_mirror PUBLIC include)
target_link_libraries(detent_mirror PRIVATE PkgConfig::MIRROR_CJSON)
set_target_properties(detent_mirror PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(DETENT_MIRROR_EXAMPLE)
  pkg_check_modules(MIRROR_LWS REQUIRED IMPORTED_TARGET libwebsockets)
  add_executable(detent_subscriber examples/subscriber.c)
  target_compile_definitions(detent_subscriber PRIVATE _DEFAULT_SOURCE)
  target_link_libraries(detent_subscriber PRIVATE detent_mirror PkgConfig::MIRROR_LWS)
endif()
