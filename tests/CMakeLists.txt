find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

foreach(folder support formats cooker/import cooker/dag cooker/inspect cooker/batch runtime/cut runtime/streaming
               runtime/vulkan samples tools fuzz)
  add_subdirectory(${folder})
endforeach()
