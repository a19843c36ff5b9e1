# detent-import. It reads JSON and spells names as the service does, and uses its vectors,
# so it sees the private headers of api/ and core/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(detent_import STATIC ${sources})
target_include_directories(detent_import PUBLIC .. ${PROJECT_SOURCE_DIR}/api
                                                ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(detent_import PUBLIC detent_api PkgConfig::ASSIMP PkgConfig::CJSON)

add_executable(detent-import main.c ../cli/files.c)
target_link_libraries(detent-import PRIVATE detent_import)
set_target_properties(detent-import PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
