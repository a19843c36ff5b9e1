# Tests are found by name, so adding one means adding a file. docs/development.md has the rules.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET GLOBAL cmocka)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl)
find_program(NODE_PROGRAM node REQUIRED)

# Registers a command, and tells it where the binary and the sources are.
function(detent_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment DETENT_BINARY=${PROJECT_BINARY_DIR}/detent
                  DETENT_BUILD_DIR=${PROJECT_BINARY_DIR} DETENT_SOURCE_DIR=${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 240
                       ENVIRONMENT_MODIFICATION PATH=path_list_append:${PROJECT_SOURCE_DIR}/build-tools)
endfunction()

# Each FOLDER/test_NAME.c becomes the program FOLDER_NAME and the test FOLDER/NAME. They share the
# folder's other C files, and link the libraries that follow.
function(detent_add_cmocka_folder folder)
  set(directory ${PROJECT_SOURCE_DIR}/tests/${folder})
  file(GLOB programs CONFIGURE_DEPENDS ${directory}/test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${directory}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  set(libraries ${ARGN})
  if(helpers)
    add_library(${folder}-helpers STATIC ${helpers})
    target_link_libraries(${folder}-helpers PUBLIC ${ARGN})
    set(libraries ${folder}-helpers)
  endif()
  foreach(source IN LISTS programs)
    string(REGEX REPLACE ".*/test_(.*)\\.c$" "\\1" name ${source})
    add_executable(${folder}_${name} ${source})
    target_link_libraries(${folder}_${name} PRIVATE ${libraries})
    detent_add_test(${folder}/${name} ${folder}_${name})
  endforeach()
endfunction()

# Each match, at any depth, becomes a test that is run by the command that follows.
function(detent_add_scripts pattern)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
  list(FILTER scripts EXCLUDE REGEX "node_modules/")
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "(\\.test\\.mjs|\\.sh)$" "" name ${script})
    string(REPLACE "/test_" "/" name ${name})
    detent_add_test(${name} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  endforeach()
endfunction()

# For tests that look inside: every layer, private headers included.
add_library(detent_whitebox INTERFACE)
target_include_directories(detent_whitebox INTERFACE . ../core ../api)
target_link_libraries(detent_whitebox INTERFACE detent_service detent_inspect PkgConfig::CMOCKA PkgConfig::CJSON
                      PkgConfig::SQLITE Threads::Threads)

# For tests that know only the binary: none of the product's code.
add_library(detent_blackbox INTERFACE)
target_compile_definitions(detent_blackbox INTERFACE _GNU_SOURCE)
target_include_directories(detent_blackbox INTERFACE . support)
target_link_libraries(detent_blackbox INTERFACE PkgConfig::CMOCKA PkgConfig::CURL PkgConfig::CJSON
                      PkgConfig::CRYPTO Threads::Threads m)
set(blackbox_libraries detent_blackbox)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
if(support_sources)
  add_library(detent_support STATIC ${support_sources})
  target_link_libraries(detent_support PUBLIC detent_blackbox)
  set(blackbox_libraries detent_support)
endif()

detent_add_cmocka_folder(unit detent_whitebox)
detent_add_cmocka_folder(http ${blackbox_libraries})
detent_add_cmocka_folder(stream ${blackbox_libraries})
detent_add_scripts(*.test.mjs ${NODE_PROGRAM} --test)
detent_add_scripts(test_*.sh bash)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
