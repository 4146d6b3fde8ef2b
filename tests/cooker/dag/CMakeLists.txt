vgeo_add_test(dag SOURCES measure_test.cpp rules_test.cpp LIBRARIES vgeo::inspect vgeo::test_support)
vgeo_add_test(foliage SOURCES foliage_test.cpp LIBRARIES vgeo::image vgeo::inspect vgeo::test_support LABELS release-only)
