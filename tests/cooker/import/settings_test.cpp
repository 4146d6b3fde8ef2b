// What is chosen, named and overridden, whatever the format.
#include "cooker/import/import_fixture.h"
#include "scene/text.h"

namespace vgeo::test {
namespace {

class Nodes : public Import {
 protected:
  /// Adds a node, and gives its index. A parent of -1 is the scene.
  int add(const std::string& name, int parent = -1, bool hasMesh = true) {
    const std::string index = std::to_string(count);
    file.set("/nodes/" + index, R"({"name": ")" + name + (hasMesh ? R"(", "mesh": 0})" : "\"}"));
    if (count == 0) file.set("/scenes/0/nodes", "[]");
    file.set(parent < 0 ? "/scenes/0/nodes/-" : "/nodes/" + std::to_string(parent) + "/children/-", index);
    return count++;
  }
  std::vector<std::string> placed() { return namesOf(read(file).scene.placements); }

  GltfFile file;
  int count = 0;
};

TEST(Pattern, StarMatchesAnyTextAndQuestionMarkOneCharacter) {
  EXPECT_TRUE(matchesPattern("*leaf*", "oak_leaf"));
  EXPECT_TRUE(matchesPattern("?ü?", "木üa"));
  EXPECT_TRUE(matchesPattern("a*b*c", "abbcbc"));
  EXPECT_FALSE(matchesPattern("??", "木"));
  EXPECT_FALSE(matchesPattern("leaf", "leaf2"));
  EXPECT_FALSE(matchesPattern("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

TEST_F(Nodes, HullsAndCoarserLodsAreSkippedWithANote) {
  const int tree = add("tree", -1, false);
  add("Tree_LOD1", tree);
  add("crown", add("Tree_LOD0", tree, false));
  add("far crown", add("Tree_LOD2", tree, false));
  add("rock_lod2");
  add("rock_lod10");
  add("BushLOD3");
  add("explod1");
  add("explod2");
  add("UCX_rock_01");
  EXPECT_THAT(placed(), ElementsAre("crown", "rock_lod2", "BushLOD3", "explod1", "explod2"));
  EXPECT_THAT(read(file).notes,
              ElementsAre(R"(skipped the meshes of coarser LOD nodes: "Tree_LOD1", "Tree_LOD2", "rock_lod10")",
                          R"(skipped the meshes of collision hulls: "UCX_rock_01")"));
}

TEST_F(Nodes, AnLodFamilyIsKnownByWhatStandsBeforeTheNumber) {
  for (const char* name :
       {"Oak_LOD0_bark", "Oak_LOD0_leaves", "Oak_LOD3_billboard", "Rock", "Rock_LOD1", "LOD0_a", "LOD1_a", "LOD1_b"}) {
    add(name);
  }
  EXPECT_THAT(placed(), ElementsAre("Oak_LOD0_bark", "Oak_LOD0_leaves", "Rock", "LOD0_a", "LOD1_b"));
}

TEST_F(Nodes, ThoseThatAreNamedOrAnimatedAreSeparateWithTheirChildren) {
  add("wall");
  add("handle", add("Door.001"));
  const int hub = add("hub", -1, false);
  add("sail", hub);
  file.set("/animations", R"([{"channels": [{"target": {"path": "rotation", "node": )" + std::to_string(hub) + "}}]}]");
  settings.separateNodes = {"Door*", "Lid"};
  const ImportedScene imported = read(file);
  std::vector<Placement> separate = imported.scene.placements;
  std::erase_if(separate, [](const Placement& placement) { return !placement.separate; });
  EXPECT_THAT(namesOf(separate), ElementsAre("Door.001", "handle", "sail"));
  EXPECT_THAT(imported.notes, testing::Contains(R"(no node's name matches "Lid")"));
}

TEST_F(Nodes, LodsOfDifferentParentsDontCompete) {
  add("LOD0", add("a", -1, false));
  add("LOD1", add("b", -1, false));
  EXPECT_THAT(placed(), ElementsAre("LOD0", "LOD1"));
}

TEST_F(Nodes, PatternsCoverDescendantsAndExcludesWin) {
  const int house = add("house");
  add("handle", add("door", house));
  add("roof", house);
  add("tree");
  settings.includeNodes = {"h*"};
  settings.excludeNodes = {"d??r"};
  EXPECT_THAT(placed(), ElementsAre("house", "roof"));
  settings.excludeNodes = {"ROOF"};
  EXPECT_THAT(read(file).notes, testing::Contains(HasSubstr("kept \"roof\"")));
  settings.includeNodes = {"hose"};
  EXPECT_THAT(refusal(file), AllOf(HasSubstr("no triangles"), HasSubstr("no node's name matches \"hose\"")));
}

TEST_F(Nodes, PatternsCanAskForACoarserLodOrAHull) {
  add("a_LOD0");
  add("a_LOD1");
  add("UCX_a");
  settings.excludeNodes = {"*LOD0"};
  EXPECT_THAT(placed(), ElementsAre("a_LOD1"));
  settings.includeNodes = {"UCX_*"};
  EXPECT_THAT(placed(), ElementsAre("UCX_a"));
}

TEST_F(Nodes, CamerasAndEmptyHiddenAndCollapsedNodesStayAsNodesAlone) {
  for (const char* name : {"square", "hidden", "collapsed"}) add(name);
  for (const char* name : {"eye", "locator"}) add(name, -1, false);
  file.set("/nodes/1/extensions/KHR_node_visibility/visible", "false").set("/nodes/2/scale", "[0, 0, 0]");
  file.set("/nodes/3/camera", "0");
  EXPECT_THAT(placed(), ElementsAre("square"));
  EXPECT_THAT(namesOf(read(file).scene.nodes), ElementsAre("square", "hidden", "collapsed", "eye", "locator"));
  EXPECT_THAT(read(file).notes, ElementsAre(HasSubstr("lights: \"eye\""), HasSubstr("hidden nodes: \"hidden\""),
                                            HasSubstr("0: \"collapsed\"")));
}

TEST_F(Nodes, TheTreeIsStoredWithItsExtrasAndWorldTransforms) {
  add("socket", add("door", add("house", -1, false)), false);
  file.set("/nodes/0/translation", "[10, 0, 0]").set("/nodes/0/extras", "{}");
  file.set("/nodes/2/translation", "[0, 2, 0]").set("/nodes/2/extras", R"({"holds": ["key", 2.5], "open": true})");
  const SourceScene scene = read(file).scene;
  ASSERT_THAT(namesOf(scene.nodes), ElementsAre("house", "door", "socket"));
  EXPECT_EQ(scene.placements.at(0).node, 1);
  EXPECT_EQ(scene.nodes[0].parent, kNone);
  EXPECT_EQ(scene.nodes[0].extras, "");
  EXPECT_EQ(scene.nodes[2],
            (SceneNode{
                "socket", 1, {{{{1, 0, 0, 10}, {0, 1, 0, 2}, {0, 0, 1, 0}}}}, R"({"holds":["key",2.5],"open":true})"}));
}

TEST_F(Nodes, HullsAndCoarserLodsKeepTheirNodesAndPatternsKeepOnlyAncestors) {
  const int house = add("house", add("street"));
  for (const char* name : {"wall_LOD0", "wall_LOD1", "UCX_wall", "ivy"}) add(name, house);
  add("tree");
  settings.includeNodes = {"house"};
  settings.excludeNodes = {"ivy"};
  EXPECT_THAT(placed(), ElementsAre("house", "wall_LOD0"));
  EXPECT_THAT(namesOf(read(file).scene.nodes), ElementsAre("street", "house", "wall_LOD0", "wall_LOD1", "UCX_wall"));
}

TEST_F(Nodes, ANodeThatOnlyUndoesQuantisationLeavesNoTrace) {
  add("", add("door", -1, false));
  file.set("/nodes/1/scale", "[0.001, 0.001, 0.001]").set("/extensionsUsed", R"(["KHR_mesh_quantization"])");
  const SourceScene scene = read(file).scene;
  EXPECT_THAT(scene.nodes, ElementsAre(SceneNode{"door"}));
  EXPECT_EQ(scene.placements.at(0).node, 0);
}

TEST_F(Nodes, MaterialsThatDifferOnlyInExtrasStayApart) {
  add("floor");
  file.set("/materials", R"([{"name": "a", "extras": {"sound": "wood"}}, {"name": "a", "extras": {"sound": "tin"}}])")
      .set("/meshes/0/primitives/0/material", "0")
      .set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "indices": 1, "material": 1})");
  const SourceScene scene = read(file).scene;
  EXPECT_EQ(scene.materials.at(scene.meshes[0].materials.front()).extras, R"({"sound":"wood"})");
  EXPECT_EQ(scene.materials.at(scene.meshes[0].materials.back()).extras, R"({"sound":"tin"})");
}

TEST_F(Nodes, MeshSpaceIsNearMetresWhenCopiesDifferInScale) {
  add("a");
  add("b");
  const auto meshWidthWith = [&](const char* first, const char* second) {
    const SourceScene scene = read(file.set("/nodes/0/scale", first).set("/nodes/1/scale", second)).scene;
    EXPECT_TRUE(reaches(scene, 0, {std::stod(first + 1), 0, 0}));
    return atCorners(scene.meshes[0], scene.meshes[0].positions)[1].x;
  };
  EXPECT_EQ(meshWidthWith("[0.5, 0.5, 0.5]", "[3, 2, 3]"), 1);
  EXPECT_EQ(meshWidthWith("[100, 100, 100]", "[120, 120, 120]"), 120);
}

TEST_F(Nodes, MergeBakesMirroredAndDistantCopiesIntoOneMesh) {
  add("a");
  add("b");
  file.attribute<float>("NORMAL", {1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1}, 3)
      .attribute<float>("TANGENT", {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, 4)
      .set("/nodes/0/translation", "[100000.001, 0, 0]")
      .set("/nodes/1/translation", "[100000, 0, 0]")
      .set("/nodes/1/scale", "[-0.75, 1, 1]");
  settings.merge = true;
  const SourceScene scene = read(file).scene;
  ASSERT_EQ(scene.meshes.size(), 1);
  ASSERT_EQ(scene.placements.size(), 1);
  EXPECT_TRUE(reaches(scene, 0, {100001.001, 1, 0}, 1e-4));
  EXPECT_TRUE(reaches(scene, 0, {99999.25, 1, 0}, 1e-4));
  const SourceMesh& mesh = scene.meshes[0];
  const std::vector<glm::vec3> corners = atCorners(mesh, mesh.positions);
  EXPECT_GT(cross(corners[7] - corners[6], corners[8] - corners[6]).z, 0);
  EXPECT_LT(distance(atCorners(mesh, mesh.normals)[6], glm::vec3(-0.8, 0, 0.6)), 1e-6);
  EXPECT_EQ(atCorners(mesh, mesh.tangents)[6], glm::vec4(0, 1, 0, -1));
}

using Materials = Import;

TEST_F(Materials, NamesAreUniqueAndDontDependOnTheExportersOrder) {
  const std::vector<std::pair<std::string, std::string>> uses{{"wall", R"({"name": "paint", "alphaCutoff": 0.1})"},
                                                              {"door", R"({"name": "paint", "alphaCutoff": 0.2})"},
                                                              {"door", R"({"name": "paint", "alphaCutoff": 0.3})"},
                                                              {"roof", R"({"name": "tile"})"},
                                                              {"shed", R"({"name": "tile"})"},
                                                              {"path", R"({"alphaCutoff": 0.4})"}};
  const auto materialsIn = [&](bool reversed) {
    GltfFile file;
    file.remove("/scenes").remove("/scene");
    for (size_t i = 0; i < uses.size(); ++i) {
      const auto& [mesh, material] = uses[reversed ? uses.size() - 1 - i : i];
      const std::string index = std::to_string(i);
      file.set("/materials/" + index, material).set("/nodes/" + index + "/mesh", index);
      file.set("/meshes/" + index + "/name", '"' + mesh + '"');
      file.set("/meshes/" + index + "/primitives/0", R"({"attributes": {"POSITION": 0}, "indices": 1})");
      file.set("/meshes/" + index + "/primitives/0/material", index);
    }
    return read(reversed ? "elsewhere/b.glb" : "a.glb", file.glb()).scene.materials;
  };
  using testing::StartsWith;
  EXPECT_THAT(namesOf(materialsIn(false)),
              ElementsAre("material", StartsWith("paint@door#"), StartsWith("paint@door#"), "paint@wall", "tile"));
  EXPECT_EQ(materialsIn(false), materialsIn(true));
}

TEST_F(Materials, AMaskedOrBlendedImageWithoutAlphaGetsAWarning) {
  for (const char* mode : {R"("MASK")", R"("BLEND")"}) {
    EXPECT_THAT(read(GltfFile().texturedWithBytes(pngOf(1)).set("/materials/0/alphaMode", mode)).warnings,
                ElementsAre(AllOf(HasSubstr("\"paint\""), HasSubstr("no alpha"))));
    EXPECT_THAT(read(GltfFile().texturedWithBytes(pngOf(1, true)).set("/materials/0/alphaMode", mode)).warnings,
                IsEmpty());
  }
}

TEST_F(Materials, AnOpacityImageMakesAMaterialMaskedAndLaterOverridesWin) {
  folder.write("maps/mask.png", pngOf(2));
  GltfFile file;
  file.texturedWithBytes(pngOf(1)).set("/textures/0/sampler", "0").set("/samplers/0/wrapS", "33071");
  for (const std::filesystem::path& path : {std::filesystem::path("maps/mask.png"), folder / "maps/mask.png"}) {
    settings.materials = {{.pattern = "p*", .opacityImage = path, .alphaCutoff = 0.1F, .doubleSided = true},
                          {.pattern = "paint", .alphaCutoff = 0.3F},
                          {.pattern = "bark", .alphaMode = AlphaMode::Blend}};
    const ImportedScene imported = read(file);
    const Material& material = imported.scene.materials[0];
    EXPECT_EQ(material.alphaMode, AlphaMode::Mask);
    EXPECT_EQ(material.alphaCutoff, 0.3F);
    EXPECT_TRUE(material.doubleSided);
    EXPECT_EQ(material.opacityTexture.wrapU, Wrap::Clamp);
    EXPECT_EQ(imported.scene.images.at(material.opacityTexture.image).path, "maps/mask.png");
    EXPECT_THAT(imported.dependencies, testing::Contains(folder / "maps/mask.png"));
    EXPECT_THAT(imported.warnings, IsEmpty());
    EXPECT_THAT(imported.notes, ElementsAre("no material's name matches \"bark\""));
  }
  settings.materials = {{.pattern = "*", .opacityImage = "lost.png"}};
  EXPECT_THAT(refusal(file), HasSubstr("/lost.png\" does not exist"));
}

TEST_F(Materials, ATextureWithoutItsUvSetGetsOneAndAWarning) {
  const ImportedScene imported = read(
      GltfFile().texturedWithBytes(pngOf(1)).set("/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord", "1"));
  EXPECT_EQ(imported.scene.meshes[0].uvSets.size(), 2);
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("unwrap")));
}

}  // namespace
}  // namespace vgeo::test
