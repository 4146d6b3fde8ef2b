vgeo_add_test(plan SOURCES overlays_test.cpp plan_test.cpp plants_test.cpp tangents_test.cpp
              LIBRARIES vgeo::image vgeo::inspect vgeo::plan vgeo::test_support
              RELEASE_ONLY *AMeshOfMaskedDecals* Overlays.ARoad*)
