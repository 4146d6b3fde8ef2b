vgeo_add_test(inspect SOURCES api_test.cpp extract_test.cpp verify_test.cpp
              LIBRARIES vgeo::image vgeo::import vgeo::inspect vgeo::test_support
              RELEASE_ONLY *StatedTooLow *RefusesAnotherModel *FaultsAsAValue)
vgeo_add_test(wrong_cooks SOURCES wrong_cooks_test.cpp LIBRARIES vgeo::image vgeo::inspect vgeo::plan vgeo::test_support
              LABELS release-only)
