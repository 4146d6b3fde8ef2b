find_package(zstd REQUIRED)

vgeo_add_test(formats SOURCES assembly_test.cpp codec_test.cpp file_test.cpp gpu_image_test.cpp version1_test.cpp
              LIBRARIES vgeo::inspect vgeo::test_support zstd::libzstd)
target_include_directories(formats_tests PRIVATE ${PROJECT_SOURCE_DIR}/formats/src)
# A property of one file, so that the path doesn't keep the others out of a compiler cache.
set_source_files_properties(version1_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            VGEO_VERSION1_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/version1")
vgeo_add_pytest(version1 release-only)
