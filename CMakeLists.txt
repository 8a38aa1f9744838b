cmake_minimum_required(VERSION 3.22)
project(why_pending VERSION 0.2.0 LANGUAGES CXX)

option(WHY_PENDING_TESTS "Build the unit tests, which need Catch2 and RapidCheck" OFF)
option(WHY_PENDING_FUZZERS "Build the fuzzers, which need Clang" OFF)
option(WHY_PENDING_WERROR "Treat compiler warnings as errors" OFF)
option(WHY_PENDING_PORTABLE "Link in every library but the C library and libcurl, as releases do" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A whole build takes a third of the time this way. A Debug build is for editing, where single files rebuild sooner.
if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Scores repeat the scheduler's floating-point arithmetic, so multiplications and additions must not be fused.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # These misfire inside std::string, std::vector and std::optional once they are inlined. Clang and the sanitizers
  # watch for the real thing.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overread -Wno-stringop-overflow
                      -Wno-maybe-uninitialized)
endif()
if(WHY_PENDING_WERROR)
  add_compile_options(-Werror)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)

file(GLOB_RECURSE explain_sources CONFIGURE_DEPENDS explain/*.cpp)
add_library(explain STATIC ${explain_sources})
target_include_directories(explain PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(explain PUBLIC ${fmt_target} PRIVATE yaml PRIVATE regex)
unite_by_directory(explain)

file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS plugin/*.cpp)
list(FILTER plugin_sources EXCLUDE REGEX "/plugin/main\\.cpp$")
add_library(plugin STATIC ${plugin_sources})
target_include_directories(plugin SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
target_compile_definitions(plugin PRIVATE WHY_PENDING_VERSION="${PROJECT_VERSION}")
target_link_libraries(plugin PUBLIC explain
                      PRIVATE CLI11::CLI11 CURL::libcurl ZLIB::ZLIB nlohmann_json::nlohmann_json yaml)
unite_by_directory(plugin)
# CLI11 is slow to compile and seldom changes.
set_source_files_properties(plugin/cli/flag_parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(kubectl-why_pending plugin/main.cpp)
target_link_libraries(kubectl-why_pending PRIVATE plugin)
if(WHY_PENDING_PORTABLE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  link_runtime_statically(kubectl-why_pending)
endif()
include(cmake/Install.cmake)

if(WHY_PENDING_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(WHY_PENDING_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
