vgeo_add_test(samples SOURCES samples_test.cpp LIBRARIES vgeo::samples vgeo::image)
vgeo_add_pytest(programs release-only)
