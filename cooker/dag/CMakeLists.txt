vgeo_add_library(dag
  branch.cpp
  build_dag.cpp
  partition.cpp
  reduce_group.cpp
  solid_step.cpp)
target_link_libraries(vgeo_dag PUBLIC vgeo::measure PRIVATE meshoptimizer::meshoptimizer)
