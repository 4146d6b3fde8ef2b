#pragma once

#include <vgeo/asset.h>
#include <vgeo/result.h>

namespace vgeo {

/// Checks all that the tables promise without their pages: every index and range is in bounds, every number finite,
/// meshes, levels and groups tile their tables, each tree covers its level once, errors grow and spheres nest toward
/// the root, every group but a root has output, and pages depend on all that they need.
/// Code that walks tables which have passed needs no checks of its own.
Status validateTables(const Asset& asset);

/// Checks that the tables of an assembly's own file fit the asset that holds it. Both have passed validateTables.
Status validateAssembly(const Asset& asset, const Asset& assembly);

/// Whether `outer` holds `inner`, give or take float rounding.
bool encloses(const Sphere& outer, const Sphere& inner);

}  // namespace vgeo
