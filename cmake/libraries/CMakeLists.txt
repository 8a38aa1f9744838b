# The static libraries of a macOS or Windows release, built from the sources in SOURCES. scripts/package.sh uses this
# instead of their own builds, which take minutes to probe a compiler that is already known.
cmake_minimum_required(VERSION 3.22)
project(why_pending_libraries LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-w -ffunction-sections -fdata-sections -ffile-prefix-map=${SOURCES}=.)

# Builds and installs the library `name`. Paths are relative to SOURCES. FILES are patterns, matched at any depth.
function(add_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;INCLUDES;DEFINITIONS")
  list(TRANSFORM arg_FILES PREPEND ${SOURCES}/)
  list(TRANSFORM arg_INCLUDES PREPEND ${SOURCES}/)
  file(GLOB_RECURSE files ${arg_FILES})
  list(FILTER files EXCLUDE REGEX "/(contrib|examples|fuzzing|test|testing)/[^/]*(/[^/]*)?$")
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PUBLIC ${arg_INCLUDES} ${PROJECT_BINARY_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${arg_DEFINITIONS})
  install(TARGETS ${name})
endfunction()

# zlib takes TARGET_OS_MAC for Mac OS 9, and then hides fdopen() unless that is a macro.
add_dependency(z FILES zlib/*.c INCLUDES zlib DEFINITIONS HAVE_UNISTD_H fdopen=fdopen)
install(FILES ${SOURCES}/zlib/zlib.h ${SOURCES}/zlib/zconf.h TYPE INCLUDE)

add_dependency(yaml-cpp FILES yaml-cpp/src/*.cpp INCLUDES yaml-cpp/include DEFINITIONS YAML_CPP_STATIC_DEFINE)
install(DIRECTORY ${SOURCES}/yaml-cpp/include/ TYPE INCLUDE)

add_dependency(re2 FILES re2/re2/*.cc re2/util/rune.cc re2/util/strutil.cc INCLUDES re2 DEFINITIONS NOMINMAX)
install(DIRECTORY ${SOURCES}/re2/re2 TYPE INCLUDE FILES_MATCHING PATTERN *.h)

add_dependency(sodium FILES libsodium/src/*.c INCLUDES libsodium/src/libsodium/include/sodium
               DEFINITIONS CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN HAVE_INLINE_ASM)
file(COPY ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION ${PROJECT_BINARY_DIR}/include)
install(DIRECTORY ${SOURCES}/libsodium/src/libsodium/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION include/sodium)

# Windows has no libcurl, and its own TLS takes no key from memory. OpenSSL is already installed.
if(WIN32)
  add_dependency(nghttp2 FILES nghttp2/lib/*.c INCLUDES nghttp2/lib/includes
                 DEFINITIONS BUILDING_NGHTTP2 NGHTTP2_STATICLIB HAVE_TIME_H WIN32)
  file(STRINGS ${SOURCES}/nghttp2/CMakeLists.txt project_line REGEX "^project\\(nghttp2 VERSION")
  string(REGEX MATCH "([0-9]+)\\.([0-9]+)\\.([0-9]+)" PACKAGE_VERSION "${project_line}")
  math(EXPR PACKAGE_VERSION_NUM "${CMAKE_MATCH_1} << 16 | ${CMAKE_MATCH_2} << 8 | ${CMAKE_MATCH_3}")
  configure_file(${SOURCES}/nghttp2/lib/includes/nghttp2/nghttp2ver.h.in include/nghttp2/nghttp2ver.h @ONLY)

  add_dependency(curl FILES curl/lib/*.c INCLUDES curl/include curl/lib
                 DEFINITIONS BUILDING_LIBCURL CURL_STATICLIB HTTP_ONLY ENABLE_IPV6 HAVE_LIBZ USE_NGHTTP2
                             NGHTTP2_STATICLIB USE_OPENSSL CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG CURL_DISABLE_NTLM)
  target_include_directories(curl PRIVATE ${CMAKE_INSTALL_PREFIX}/include)
  target_link_libraries(curl PRIVATE z nghttp2)
endif()
