find_package(zstd REQUIRED)

# It compiles the two support files itself, so that the fuzzer's build leaves out the rest of the cooker.
vgeo_add_library(fuzz_targets import_targets.cpp libfuzzer_entry.cpp vgeo_targets.cpp ../support/random_asset.cpp
                 ../support/temp_folder.cpp)
target_include_directories(vgeo_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/formats/src)
target_link_libraries(vgeo_fuzz_targets PRIVATE vgeo::cut vgeo::gltf_file vgeo::image vgeo::import zstd::libzstd)

vgeo_add_test(fuzz SOURCES seeded_test.cpp LIBRARIES vgeo::fuzz_targets)

# tests/fuzz/run configures such a build.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  vgeo_add_program(vgfuzz libfuzzer_entry.cpp)
  target_include_directories(vgfuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(vgfuzz PRIVATE vgeo::fuzz_targets -fsanitize=fuzzer)
endif()
