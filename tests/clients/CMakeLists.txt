# The C client, its example, and the C# client's programs. The *.test.mjs files here run them.
enable_language(CXX)
set(DETENT_MIRROR_EXAMPLE ON)
add_subdirectory(${PROJECT_SOURCE_DIR}/api/clients/c c)

add_executable(clients_driver driver.c focus_driver.c)
target_compile_definitions(clients_driver PRIVATE _GNU_SOURCE)
target_link_libraries(clients_driver PRIVATE detent_focus PkgConfig::CJSON m)
target_link_options(clients_driver PRIVATE -Wl,--wrap=calloc,--wrap=realloc)

add_executable(clients_mirror test_mirror.c)
target_link_libraries(clients_mirror PRIVATE detent_mirror PkgConfig::CJSON PkgConfig::CMOCKA)
target_link_options(clients_mirror PRIVATE -Wl,--wrap=calloc)
detent_add_test(clients/mirror clients_mirror)

add_executable(clients_from_cpp from_cpp.cpp)
target_link_libraries(clients_from_cpp PRIVATE detent_focus)
get_target_property(options clients_from_cpp COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "-prototypes$") # Those warnings exist only for C.
set_target_properties(clients_from_cpp PROPERTIES COMPILE_OPTIONS "${options};-Wpedantic"
                      CXX_STANDARD 11 CXX_EXTENSIONS OFF)
detent_add_test(clients/from_cpp clients_from_cpp)

find_program(MCS_PROGRAM mcs REQUIRED)
set(csharp ${PROJECT_SOURCE_DIR}/api/clients/csharp)
file(GLOB runtime CONFIGURE_DEPENDS ${csharp}/Runtime/*.cs)
set(mcs ${MCS_PROGRAM} -warn:4 -warnaserror -langversion:7)
add_custom_command(OUTPUT Detent.dll DEPENDS ${runtime} VERBATIM
                   COMMAND ${mcs} -target:library -r:System.Net.Http -out:Detent.dll ${runtime})
foreach(source Driver.cs Checks.cs ${csharp}/Samples~/Watch/Watch.cs)
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(source ${source} ABSOLUTE)
  add_custom_command(OUTPUT ${name}.exe DEPENDS Detent.dll ${source} VERBATIM
                     COMMAND ${mcs} -r:Detent.dll -out:${name}.exe ${source})
endforeach()
add_custom_target(clients_csharp ALL DEPENDS Driver.exe Checks.exe Watch.exe)
