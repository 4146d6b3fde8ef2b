vgeo_add_library(test_support random_asset.cpp temp_folder.cpp)
target_include_directories(vgeo_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vgeo_test_support PUBLIC vgeo_cooker_base vgeo::pipeline vgeo::samples)
