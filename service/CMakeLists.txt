# The process. It is a library too, so that tests can drive the host and the stores.
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(PQ REQUIRED IMPORTED_TARGET GLOBAL libpq)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c cluster/*.c host/*.c observe/*.c store/*.c
     system/*.c)
list(FILTER sources EXCLUDE REGEX "cli/main\\.c$")
add_library(detent_service STATIC ${sources})
target_include_directories(detent_service PUBLIC .)
target_link_libraries(detent_service PUBLIC detent_api
                      PRIVATE PkgConfig::SQLITE PkgConfig::PQ PkgConfig::LWS PkgConfig::CJSON
                              PkgConfig::CRYPTO PkgConfig::MHD Threads::Threads)

add_executable(detent cli/main.c)
target_link_libraries(detent PRIVATE detent_service)
set_target_properties(detent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

pkg_check_modules(ASSIMP QUIET IMPORTED_TARGET GLOBAL assimp)
if(ASSIMP_FOUND)
  add_subdirectory(import)
elseif(DETENT_TESTS)
  message(FATAL_ERROR "The tests need assimp, for detent-import. Run deploy/setup.sh --tests.")
else()
  message(STATUS "assimp is missing, so detent-import is not built")
endif()
