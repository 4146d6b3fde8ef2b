vgeo_add_library(pack
  mesh_tables.cpp
  pack.cpp
  paging.cpp)
target_link_libraries(vgeo_pack PUBLIC vgeo::dag)
