# detent-import. It reads JSON and spells names as the service does, and uses its vectors,
# so it sees the private headers of api/ and core/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(detent-import ${sources} ../cli/files.c)
target_include_directories(detent-import PRIVATE .. ${PROJECT_SOURCE_DIR}/api
                                                 ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(detent-import PRIVATE detent_api PkgConfig::ASSIMP PkgConfig::CJSON)
set_target_properties(detent-import PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
