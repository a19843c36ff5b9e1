cmake_minimum_required(VERSION 3.22)
project(detent VERSION 0.1.0 LANGUAGES C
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

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(service)
add_subdirectory(deploy)

if(DETENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
