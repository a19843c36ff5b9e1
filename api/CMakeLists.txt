# What callers see. The service reaches it through include/ alone.
pkg_check_modules(MHD REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

file(GLOB sources CONFIGURE_DEPENDS auth/*.c codec/*.c document/*.c http/*.c ops/*.c stream/*.c
     ws/*.c)
add_library(detent_api STATIC ${sources})
target_compile_definitions(detent_api PUBLIC _GNU_SOURCE DT_VERSION="${PROJECT_VERSION}")
target_include_directories(detent_api PUBLIC include PRIVATE .)
target_link_libraries(detent_api PUBLIC detent_core PkgConfig::UV
                      PRIVATE PkgConfig::MHD PkgConfig::LWS PkgConfig::CJSON PkgConfig::CRYPTO)
