# The Godot project with the tests' scripts in it, imported once for the *.test.mjs files here.
set(client ${PROJECT_SOURCE_DIR}/api/clients/godot)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${client}/addons/* ${client}/game/* scripts/*)
add_custom_command(OUTPUT project/imported DEPENDS ${sources} ${client}/project.godot stage.sh VERBATIM
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stage.sh ${CMAKE_CURRENT_BINARY_DIR}/project)
add_custom_target(godot_project ALL DEPENDS project/imported)
