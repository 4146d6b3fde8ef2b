vgeo_add_test(samples SOURCES samples_test.cpp LIBRARIES vgeo::samples vgeo::image)
