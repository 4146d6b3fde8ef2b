find_package(CLI11 REQUIRED)

add_subdirectory(vgcook)
add_subdirectory(vgsamples)
if(VGEO_VULKAN)
  add_subdirectory(renderer)
  add_subdirectory(vgview)
  add_subdirectory(vgbench)
endif()
