# The stores' one conformance suite, on PostgreSQL.
target_link_libraries(unit_store PRIVATE PkgConfig::PQ)
detent_add_test(cluster/store ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/with_postgres.mjs
                sh -c [["$0" "$POSTGRES_URL"]] $<TARGET_FILE:unit_store>)
