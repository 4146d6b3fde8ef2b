add_subdirectory(api)
vgeo_compile_options(vgeo_api)

if(VGEO_INSTALL AND VGEO_BUNDLE_LIBRARIES)
  vgeo_add_pytest(archive release-only)
endif()
vgeo_add_pytest(fetch_content release-only)
