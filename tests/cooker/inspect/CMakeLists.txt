vgeo_add_test(inspect SOURCES extract_test.cpp verify_test.cpp
              LIBRARIES vgeo::image vgeo::import vgeo::inspect vgeo::test_support)
