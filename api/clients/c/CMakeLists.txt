# Stands alone, or joins a game's build through add_subdirectory.
cmake_minimum_required(VERSION 3.22)
project(detent_mirror LANGUAGES C)

option(DETENT_MIRROR_EXAMPLE "Build the example, which needs libwebsockets" ${PROJECT_IS_TOP_LEVEL})

find_package(PkgConfig REQUIRED)
pkg_check_modules(MIRROR_CJSON REQUIRED IMPORTED_TARGET libcjson)

add_library(detent_mirror STATIC src/binary.c src/clock.c src/families.c src/frames.c src/index.c
            src/mirror.c src/parse.c src/read.c src/text.c src/words.c)
target_compile_features(detent_mirror PRIVATE c_std_11)
target_include_directories(detent_mirror PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(detent_mirror PRIVATE PkgConfig::MIRROR_CJSON $<$<BOOL:${UNIX}>:m>)
set_target_properties(detent_mirror PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME mirror)
set(libraries detent_mirror)

# The local focus runs the service's own ranking, so it needs the headers of core/. A game that has
# copied only this folder gets the mirror alone.
set(DETENT_CORE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../../core CACHE PATH "Detent's core/ folder")
if(EXISTS ${DETENT_CORE_DIR}/scene/ranking.c)
  add_library(detent_focus STATIC focus/focus.c focus/frame.c focus/places.c focus/questions.c
              focus/ranking.c)
  target_compile_features(detent_focus PRIVATE c_std_11)
  target_include_directories(detent_focus PRIVATE ${DETENT_CORE_DIR} ${DETENT_CORE_DIR}/include)
  target_link_libraries(detent_focus PUBLIC detent_mirror
                        PRIVATE PkgConfig::MIRROR_CJSON $<$<BOOL:${UNIX}>:m>)
  set_target_properties(detent_focus PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME focus)
  list(APPEND libraries detent_focus)
endif()

# A game that adds this folder to its build does not want it in its own install.
if(PROJECT_IS_TOP_LEVEL)
  include(GNUInstallDirs)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/detent)
  install(TARGETS ${libraries} EXPORT detent-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/detent TYPE INCLUDE)
  install(EXPORT detent-targets NAMESPACE detent:: DESTINATION ${package})
  install(FILES detent-config.cmake DESTINATION ${package})
endif()

if(DETENT_MIRROR_EXAMPLE)
  pkg_check_modules(MIRROR_LWS REQUIRED IMPORTED_TARGET libwebsockets)
  add_executable(detent_subscriber examples/subscriber.c)
  target_compile_definitions(detent_subscriber PRIVATE _DEFAULT_SOURCE)
  target_link_libraries(detent_subscriber PRIVATE detent_mirror PkgConfig::MIRROR_CJSON PkgConfig::MIRROR_LWS)
endif()
