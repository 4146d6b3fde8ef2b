# What needs no cooker stands apart, so that `tools/dev races` builds little.
vgeo_add_library(test_files random_asset.cpp sanitized.cpp temp_folder.cpp)
target_include_directories(vgeo_test_files PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vgeo_test_files PUBLIC vgeo::formats)

add_library(vgeo_test_support INTERFACE)
add_library(vgeo::test_support ALIAS vgeo_test_support)
target_link_libraries(vgeo_test_support INTERFACE vgeo::test_files vgeo_cooker_base vgeo::pipeline vgeo::samples)
