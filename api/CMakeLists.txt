# What callers see. The service reaches it through include/ alone.
pkg_check_modules(MHD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET GLOBAL libwebsockets)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

# The console, the JavaScript client and the OpenAPI document are built into the program.
set(console ${CMAKE_CURRENT_SOURCE_DIR}/console)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${console}/*.html ${console}/*.css ${console}/*.js
     ${console}/*.svg)
file(GLOB scripts CONFIGURE_DEPENDS clients/js/*.js)
file(GLOB contracts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/openapi.json)
set(served "")
macro(serve_files prefix root)
  foreach(path ${ARGN})
    file(RELATIVE_PATH name ${root} ${path})
    list(APPEND served "${prefix}${name}=${path}")
  endforeach()
endmacro()
serve_files(/ ${console} ${pages})
serve_files(/ ${CMAKE_CURRENT_SOURCE_DIR}/clients/js ${scripts})
serve_files(/v1/ ${PROJECT_SOURCE_DIR}/schemas ${contracts})
list(JOIN served "|" served)
set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
add_custom_command(
  OUTPUT ${assets}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${assets} -DFILES=${served}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/http/embed.cmake
  DEPENDS http/embed.cmake ${pages} ${scripts} ${contracts}
  COMMENT "Embedding the console"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS auth/*.c codec/*.c document/*.c http/*.c ops/*.c stream/*.c
     ws/*.c)
add_library(detent_api STATIC ${sources} ${assets})
target_compile_definitions(detent_api PUBLIC _GNU_SOURCE DT_VERSION="${PROJECT_VERSION}")
target_include_directories(detent_api PUBLIC include PRIVATE .)
target_link_libraries(detent_api PUBLIC detent_core PkgConfig::UV
                      PRIVATE PkgConfig::MHD PkgConfig::LWS PkgConfig::CJSON PkgConfig::CRYPTO)
