cmake_minimum_required(VERSION 3.22)
project(detent VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "State service for a multiplayer game's interactable objects")

option(DETENT_TESTS "Build the tests, which also need cmocka and libcurl" OFF)
option(DETENT_WERROR "Treat warnings as errors" OFF)
set(DETENT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -Wno-missing-field-initializers)
if(DETENT_WERROR)
  add_compile_options(-Werror)
endif()
if(DETENT_SANITIZE)
  add_compile_options(-fsanitize=${DETENT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DETENT_SANITIZE})
endif()

# A press runs through dozens of small functions in other files.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()
# On x86, GCC clears and copies a struct with `rep`, which is slow to start; the C library is not.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall DETENT_CAN_AVOID_REP)
if(DETENT_CAN_AVOID_REP AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_compile_options(-mstringop-strategy=libcall)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(service)
add_subdirectory(deploy)

if(DETENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(schemas/generate)
endif()
