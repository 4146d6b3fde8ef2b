vgeo_add_test(batch SOURCES config_test.cpp scheduler_test.cpp LIBRARIES vgeo::batch vgeo::test_support)
