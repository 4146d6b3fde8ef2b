add_subdirectory(generator)
if(VGEO_VULKAN)
  add_subdirectory(embed)
endif()
