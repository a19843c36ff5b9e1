# For find_package(detent), which gives detent::mirror, and detent::focus if that was built.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(MIRROR_CJSON REQUIRED IMPORTED_TARGET libcjson)
include(${CMAKE_CURRENT_LIST_DIR}/detent-targets.cmake)
