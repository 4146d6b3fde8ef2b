vgeo_add_test(cut SOURCES asset_cut_test.cpp cut_mesh_test.cpp cut_test.cpp LIBRARIES vgeo::cut vgeo::test_support)
