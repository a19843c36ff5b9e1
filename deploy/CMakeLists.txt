# What `cmake --install` puts in place, and the Debian packages that `cpack -G DEB` makes of it.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME service)

install(TARGETS detent)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/detent
        PATTERN generate EXCLUDE)
install(DIRECTORY proxy prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/detent)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

# The unit names the program by its full path, and the prefix is known only when installing.
set(unit ${CMAKE_CURRENT_BINARY_DIR}/detent.service)
install(CODE "
  cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_BINDIR}\" detent OUTPUT_VARIABLE PROGRAM)
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/systemd/detent.service.in\" \"${unit}\" @ONLY)")
install(FILES ${unit} DESTINATION lib/systemd/system)

# The page takes its flags from the program, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/detent.1)
  add_custom_command(
    OUTPUT ${page}.gz
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:detent> -DVERSION=${PROJECT_VERSION}
            -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/man/write_page.cmake
    COMMAND gzip -9nf ${page}
    DEPENDS detent man/detent.1.in man/write_page.cmake
    COMMENT "Writing the man page"
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS ${page}.gz)
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# The importer has a package of its own, so that a server need not install assimp.
if(TARGET detent-import)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/detent-import.1)
  configure_file(man/detent-import.1.in ${page} @ONLY)
  add_custom_command(OUTPUT ${page}.gz COMMAND gzip -9nfk ${page} DEPENDS ${page} VERBATIM)
  add_custom_target(import_man_page ALL DEPENDS ${page}.gz)
  install(TARGETS detent-import COMPONENT import)
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT import)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Detent maintainers <detent@localhost>" CACHE STRING
    "The package's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_SERVICE_PACKAGE_NAME detent)
set(CPACK_DEBIAN_SERVICE_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVICE_DESCRIPTION
    "Detent keeps the state of doors, levers and pickups, answers presses over\nHTTP, and pushes each change over WebSocket once it is on disk.")
# libwebsockets loads its libuv plug-in by name, so the linker's list does not have it.
set(CPACK_DEBIAN_SERVICE_PACKAGE_DEPENDS "libwebsockets-evlib-uv, passwd")
set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/debian)
set(CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_EXTRA ${scripts}/postinst ${scripts}/prerm
    ${scripts}/postrm)
set(CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_IMPORT_PACKAGE_NAME detent-import)
set(CPACK_DEBIAN_IMPORT_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_IMPORT_DESCRIPTION
    "detent-import turns a level that Blender or an engine exports into a world\nfile for Detent.")
set(CPACK_DEBIAN_IMPORT_PACKAGE_SUGGESTS detent)
include(CPack)
