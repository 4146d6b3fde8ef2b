vgeo_add_test(assemble SOURCES assemble_test.cpp LIBRARIES vgeo::inspect vgeo::test_support LABELS release-only)
