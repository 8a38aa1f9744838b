# Finds the libraries. With WHY_PENDING_PORTABLE, all but the C library and libcurl are linked in.

set(ZLIB_USE_STATIC_LIBS ${WHY_PENDING_PORTABLE})
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

add_library(yaml INTERFACE)
if(WHY_PENDING_PORTABLE)
  set(fmt_target fmt::fmt-header-only)
  find_path(YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
  find_library(YAML_ARCHIVE libyaml-cpp.a REQUIRED)
  target_include_directories(yaml SYSTEM INTERFACE ${YAML_INCLUDE_DIR})
  target_link_libraries(yaml INTERFACE ${YAML_ARCHIVE})
else()
  set(fmt_target fmt::fmt)
  find_package(yaml-cpp REQUIRED)
  target_link_libraries(yaml INTERFACE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
endif()

# Links the C++ runtime into `program`, and keeps it from asking for a glibc newer than 2.34.
function(link_runtime_statically program)
  target_sources(${program} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/glibc_2_34.cpp)
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--wrap=_dl_find_object,--wrap=arc4random,--gc-sections,-z,relro,-z,now)
endfunction()
