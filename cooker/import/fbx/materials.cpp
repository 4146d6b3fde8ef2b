#include "import/fbx/materials.h"

#include <algorithm>
#include <cmath>

#include "scene/text.h"

namespace vgeo::fbx {
namespace {

// In every list the first name that the material has counts. The names start with:
//   maya|               Standard Surface, Arnold's, and Stingray PBS, whose names have underscores
//   3dsmax|parameters|  Physical and OpenPBR
//   3dsmax|main|        PBR and glTF
using Names = std::initializer_list<const char*>;

struct WeightedColour {
  const char* colour;
  const char* weight;
};

constexpr std::array<WeightedColour, 6> kColours{{{"maya|basecolor", "maya|base"},
                                                  {"maya|base_color", ""},
                                                  {"3dsmax|parameters|base_color", "3dsmax|parameters|base_weight"},
                                                  {"3dsmax|main|basecolor", ""},
                                                  {"diffusecolor", "diffusefactor"},
                                                  {"diffuse", ""}}};

constexpr std::array<WeightedColour, 7> kEmissions{
    {{"maya|emissioncolor", "maya|emission"},
     {"maya|emissive", "maya|emissive_intensity"},
     {"3dsmax|parameters|emit_color", "3dsmax|parameters|emission"},
     {"3dsmax|parameters|emission_color", "3dsmax|parameters|emission_weight"},
     {"3dsmax|main|emit_color", ""},
     {"3dsmax|main|emissioncolor", ""},
     {"emissivecolor", "emissivefactor"}}};

double meanOf(const glm::dvec3& colour) { return (colour.r + colour.g + colour.b) / 3; }

class MaterialReader {
 public:
  MaterialReader(const Object& object, std::span<const std::string_view> uvNames, bool fromBlender, Textures& textures)
      : object_(object),
        properties_(object.properties()),
        uvNames_(uvNames),
        fromBlender_(fromBlender),
        textures_(textures) {
    for (const Member& member : object.members) {
      const std::string slot = lowerCase(member.property);
      if (member.object->kind.ends_with("Texture") && isSwitchedOn(slot)) slots_[slot] = member.object;
    }
  }

  LooseMaterial run() {
    material_.name = object_.name;
    material_.extras = object_.extras();
    material_.doubleSided = properties_.number("3dsmax|main|doublesided", 0) != 0;
    readColour();
    readEmission();
    readMetalness();
    readRoughness();
    readOpacity();
    readRelief();
    return std::move(material_);
  }

 private:
  /// 3ds Max has a switch beside each map, and so has Stingray.
  [[nodiscard]] bool isSwitchedOn(const std::string& slot) const {
    constexpr std::string_view kStingray = "maya|tex_";
    const std::string name = slot.starts_with(kStingray) ? "maya|use_" + slot.substr(kStingray.size()) : slot + "_on";
    return properties_.number(name, 1) != 0;
  }

  [[nodiscard]] std::optional<double> number(Names names) const {
    for (const char* name : names) {
      if (properties_.has(name)) return meanOf(properties_.vector(name, glm::dvec3(0)));
    }
    return std::nullopt;
  }

  LooseMap map(Names slots) {
    for (const char* slot : slots) {
      const auto found = slots_.find(slot);
      if (found == slots_.end()) continue;
      LooseMap result = textures_.mapOf(*found->second, object_.name, uvNames_);
      if (properties_.has("maya|uv_scale")) {
        result.texture.uvTransform = uvTransformOf(properties_.vector("maya|uv_scale", glm::dvec3(1)), 0,
                                                   properties_.vector("maya|uv_offset", glm::dvec3(0)));
      }
      return result;
    }
    return {};
  }

  [[nodiscard]] const WeightedColour* find(std::span<const WeightedColour> choices) const {
    const auto found =
        std::ranges::find_if(choices, [&](const WeightedColour& c) { return properties_.has(c.colour); });
    return found != choices.end() ? &*found : nullptr;
  }

  [[nodiscard]] glm::vec3 valueOf(const WeightedColour& choice) const {
    return properties_.vector(choice.colour, glm::dvec3(1)) * properties_.number(choice.weight, 1);
  }

  void readColour() {
    if (const WeightedColour* colour = find(kColours)) material_.colour = valueOf(*colour);
    material_.colourMap =
        map({"maya|basecolor", "maya|tex_color_map", "3dsmax|parameters|base_color_map", "3dsmax|main|base_color_map",
             "3dsmax|main|basecolormap", "maya|diffusetexture", "diffusecolor"});
    material_.occlusionMap = map({"maya|tex_ao_map", "3dsmax|main|ao_map", "3dsmax|main|ambientocclusionmap"});
  }

  void readEmission() {
    material_.emissionMap =
        map({"maya|emissioncolor", "maya|tex_emissive_map", "3dsmax|parameters|emit_color_map",
             "3dsmax|parameters|emission_color_map", "3dsmax|parameters|emission_map", "3dsmax|main|emit_color_map",
             "3dsmax|main|emissionmap", "emissivecolor", "emissivefactor"});
    const WeightedColour* emission = find(kEmissions);
    if (emission == nullptr) return;
    material_.emission = valueOf(*emission);
    // Phong's exporters leave the factor at 0 beside a map.
    const bool weightHolds = emission != &kEmissions.back() && !slots_.contains("3dsmax|parameters|emission_map");
    if (weightHolds) material_.emissionMapScale = static_cast<float>(properties_.number(emission->weight, 1));
  }

  void readMetalness() {
    const std::optional<double> stated = number({"maya|metalness", "maya|metallic", "3dsmax|parameters|metalness",
                                                 "3dsmax|parameters|base_metalness", "3dsmax|main|metalness"});
    material_.metalness =
        static_cast<float>(stated.value_or(fromBlender_ ? properties_.number("reflectionfactor", 0) : 0));
    material_.metalnessMap = map({"maya|metalness", "maya|tex_metallic_map", "3dsmax|parameters|metalness_map",
                                  "3dsmax|parameters|base_metalness_map", "3dsmax|main|metalness_map",
                                  "3dsmax|main|metalnessmap", "reflectionfactor"});
  }

  void readRoughness() {
    const bool isGloss = properties_.number("3dsmax|parameters|roughness_inv", 0) != 0 ||
                         properties_.number("3dsmax|main|useglossiness", 0) == 1;
    const std::optional<double> stated =
        number({"maya|specularroughness", "maya|roughness", "3dsmax|parameters|roughness",
                "3dsmax|parameters|specular_roughness", "3dsmax|main|roughness", "3dsmax|main|glossiness"});
    if (stated) {
      material_.roughness = static_cast<float>(isGloss ? 1 - *stated : *stated);
    } else if (const std::optional<double> shininess = number({"shininessexponent", "shininess"})) {
      // Blender writes 100 (1 - roughness)^2.
      const auto exponent = static_cast<float>(std::max(*shininess, 0.0));
      material_.roughness = fromBlender_ ? 1 - std::sqrt(exponent) / 10 : roughnessOfPhong(exponent);
    }
    material_.roughnessMap = map({"maya|specularroughness", "maya|tex_roughness_map", "3dsmax|parameters|roughness_map",
                                  "3dsmax|parameters|specular_roughness_map", "3dsmax|main|roughness_map",
                                  "3dsmax|main|roughnessmap", "3dsmax|main|glossiness_map"});
    material_.roughnessMapIsGloss = isGloss;
    if (!material_.roughnessMap.path.empty()) return;
    material_.roughnessMap = map({"shininessexponent"});
    material_.roughnessMapIsGloss = !fromBlender_;
  }

  /// Exporters state it in up to three ways, which often disagree. The template's black would hide a lone factor.
  [[nodiscard]] double phongOpacity() const {
    if (properties_.hasOwn("opacity")) return properties_.number("opacity", 1);
    const bool isTinted = properties_.hasOwn("transparentcolor") && !fromBlender_;
    const double tint = isTinted ? meanOf(properties_.vector("transparentcolor", glm::dvec3(1))) : 1;
    return 1 - tint * properties_.number("transparencyfactor", isTinted ? 1 : 0);
  }

  void readOpacity() {
    constexpr double kClearGlassOpacity = 0.1;  // It still shows by its reflections.
    material_.opacityMap =
        map({"maya|opacity", "3dsmax|parameters|cutout_map", "3dsmax|parameters|geometry_opacity_map",
             "3dsmax|main|opacity_map", "3dsmax|main|alphamap", "maya|fallofftexture", "transparencyfactor",
             "transparentcolor"});
    const std::optional<double> opacity = number({"maya|opacity"});
    const std::optional<double> transmission =
        number({"maya|transmission", "3dsmax|parameters|transparency", "3dsmax|parameters|transmission_weight"});
    material_.hasTransmissionMap = slots_.contains("maya|transmission") ||
                                   slots_.contains("3dsmax|parameters|transparency_map") ||
                                   slots_.contains("3dsmax|parameters|transmission_weight_map");
    const double stated = opacity.value_or(1) * std::max(1 - transmission.value_or(0), kClearGlassOpacity);
    material_.opacity = static_cast<float>(opacity || transmission ? stated : phongOpacity());
    if (const std::optional<double> mode = number({"3dsmax|main|alphamode"})) {
      material_.alphaMode = *mode == 2 ? AlphaMode::Mask : *mode == 3 ? AlphaMode::Blend : AlphaMode::Opaque;
      material_.alphaCutoff = static_cast<float>(properties_.number("3dsmax|main|alphacutoff", material_.alphaCutoff));
    }
  }

  void readRelief() {
    material_.normalMap = map({"maya|tex_normal_map", "3dsmax|parameters|geometry_normal_map", "3dsmax|main|norm_map",
                               "3dsmax|main|normalmap", "maya|normaltexture", "normalmap"});
    const bool mayaHasNormals = properties_.number("maya|normalcamerausedas", 1) != 0;
    if (material_.normalMap.path.empty() && mayaHasNormals) material_.normalMap = map({"maya|normalcamera"});
    if (material_.normalMap.path.empty())
      material_.bumpMap = map({"maya|normalcamera", "3dsmax|parameters|bump_map", "bump"});
    material_.bumpMapIsForNormals = !slots_.contains("bump") && mayaHasNormals;
    material_.hasOtherMaps = std::ranges::any_of(slots_, [](const auto& slot) {
      const std::string& name = slot.first;
      return name.find("displacement") != std::string::npos ||
             (name.find("specular") != std::string::npos && name.find("roughness") == std::string::npos);
    });
  }

  const Object& object_;
  Properties properties_;
  std::span<const std::string_view> uvNames_;
  bool fromBlender_;
  Textures& textures_;
  std::map<std::string, const Object*> slots_;  ///< The textures in use, by their property.
  LooseMaterial material_;
};

}  // namespace

LooseMaterial readMaterial(const Object& material, std::span<const std::string_view> uvNames, bool fromBlender,
                           Textures& textures) {
  return MaterialReader(material, uvNames, fromBlender, textures).run();
}

}  // namespace vgeo::fbx
