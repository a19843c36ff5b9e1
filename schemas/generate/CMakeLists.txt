# Prints the tables as JSON, for generate.mjs.
add_executable(contract_tables tables.c)
target_link_libraries(contract_tables PRIVATE detent_api)

# Rewrites schemas/ and docs/reference/ from the tables.
add_custom_target(
  contract
  COMMAND ${CMAKE_COMMAND} -E env DETENT_BUILD_DIR=${PROJECT_BINARY_DIR} ${NODE_PROGRAM}
          ${CMAKE_CURRENT_SOURCE_DIR}/generate.mjs
  DEPENDS contract_tables
  VERBATIM)
