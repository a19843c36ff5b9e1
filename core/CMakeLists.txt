# The rules. Only libc is linked, and only include/ is visible from outside.
include(floors.cmake)
add_library(detent_core STATIC)
target_include_directories(detent_core PUBLIC include)
target_link_libraries(detent_core PUBLIC m)

file(GLOB_RECURSE all_files CONFIGURE_DEPENDS *.[ch])
add_custom_command(OUTPUT floors.checked DEPENDS ${all_files} floors.cmake
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/floors.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch floors.checked)
target_sources(detent_core PRIVATE floors.checked)

# A floor also links with nothing but those below it, so no public header lets it call upward.
file(CONFIGURE OUTPUT empty.c CONTENT "int main(void) { return 0; }\n")
foreach(floor IN LISTS floors)
  file(GLOB sources CONFIGURE_DEPENDS ${floor}/*.c)
  add_library(detent_${floor} OBJECT ${sources})
  target_include_directories(detent_${floor} PRIVATE include .)
  list(APPEND objects $<TARGET_OBJECTS:detent_${floor}>)
  if(DETENT_TESTS AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    add_executable(floor_${floor} ${CMAKE_CURRENT_BINARY_DIR}/empty.c ${objects})
    target_link_libraries(floor_${floor} m)
  endif()
endforeach()
target_sources(detent_core PRIVATE ${objects})
