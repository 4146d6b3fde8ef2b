vgeo_add_test(shading SOURCES shading_test.cpp LIBRARIES vgeo::shading vgeo::test_support)
