if(VGEO_INSTALL AND VGEO_BUNDLE_LIBRARIES)
  vgeo_add_pytest(archive release-only)
endif()
vgeo_add_pytest(fetch_content release-only)
vgeo_add_pytest(frozen release-only)

# Here only so that the linter knows how it is compiled.
add_subdirectory(scene_api EXCLUDE_FROM_ALL)
