#define GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_vulkan.h>

#include "camera_control.h"
#include "models.h"
#include "panel.h"
#include "swapchain.h"
#include "viewer.h"

namespace vgeo::viewer {
namespace {

/// GLFW and its one window.
class Desktop {
 public:
  explicit Desktop(const Options& options) {
    if (glfwInit() == GLFW_TRUE) {
      glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
      window_ = glfwCreateWindow(options.widthPx, options.heightPx, "vgview", nullptr, nullptr);
    }
    if (window_ == nullptr) {
      const char* cause = "";
      glfwGetError(&cause);
      throw RenderError(std::string("can't open a window (") + cause + "); --screenshot OUT.png needs no display");
    }
    glfwSetWindowSizeLimits(window_, 1, 1, kMaxViewportPx, kMaxViewportPx);
    glfwSetWindowUserPointer(window_, this);
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
      static_cast<Desktop*>(glfwGetWindowUserPointer(window))->dropped_.assign(paths, paths + count);
    });
  }
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop() { glfwTerminate(); }

  [[nodiscard]] GLFWwindow* window() const { return window_; }
  std::vector<std::filesystem::path> takeDropped() { return std::exchange(dropped_, {}); }

  static GpuOptions withPresentation(GpuOptions options) {
    uint32_t count = 0;
    const char** extensions = glfwGetRequiredInstanceExtensions(&count);
    if (extensions == nullptr) throw RenderError("no Vulkan driver can draw to a window; try --screenshot OUT.png");
    options.instanceExtensions.assign(extensions, extensions + count);
    options.deviceExtensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    options.acceptsQueue = glfwGetPhysicalDevicePresentationSupport;
    return options;
  }

  [[nodiscard]] VkSurfaceKHR makeSurface(const Gpu& gpu) const {
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    check(glfwCreateWindowSurface(gpu.instance(), window_, nullptr, &surface), "glfwCreateWindowSurface");
    return surface;
  }

 private:
  GLFWwindow* window_ = nullptr;
  std::vector<std::filesystem::path> dropped_;
};

/// Dear ImGui and its two back ends.
class Interface {
 public:
  Interface(GLFWwindow* window, const Gpu& gpu, VkFormat format) : device_(gpu.device()) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForVulkan(window, true);
    ImGui::GetStyle().FontScaleDpi = ImGui_ImplGlfw_GetContentScaleForWindow(window);
    ImGui_ImplVulkan_InitInfo info{.ApiVersion = VK_API_VERSION_1_3,
                                   .Instance = gpu.instance(),
                                   .PhysicalDevice = gpu.physicalDevice(),
                                   .Device = gpu.device(),
                                   .QueueFamily = gpu.queueFamily(),
                                   .Queue = gpu.queue(),
                                   .DescriptorPoolSize = IMGUI_IMPL_VULKAN_MINIMUM_SAMPLED_IMAGE_POOL_SIZE,
                                   .MinImageCount = Renderer::kFramesInFlight,
                                   .ImageCount = Renderer::kFramesInFlight + 1,
                                   .UseDynamicRendering = true,
                                   .CheckVkResultFn = [](VkResult result) { check(result, "Dear ImGui"); }};
    info.PipelineInfoMain.PipelineRenderingCreateInfo = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                         .colorAttachmentCount = 1,
                                                         .pColorAttachmentFormats = &format};
    ImGui_ImplVulkan_Init(&info);
  }
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  ~Interface() {
    static_cast<void>(vkDeviceWaitIdle(device_));
    ImGui_ImplVulkan_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }

  static void beginFrame() {
    ImGui_ImplVulkan_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
  }
  static void record(VkCommandBuffer cmd) { ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), cmd); }

 private:
  VkDevice device_;
};

class Window {
 public:
  explicit Window(const Options& options)
      : desktop_(options),
        gpu_(Desktop::withPresentation(options.gpu)),
        renderer_(gpu_, options.renderer),
        swapchain_(gpu_, desktop_.makeSurface(gpu_)),
        interface_(desktop_.window(), gpu_, swapchain_.format()),
        models_(renderer_, options.grid, readLayout(options.layout)),
        frame_(options.frame) {
    frame_.sky = true;
    open(options.files);
    look_ = firstCamera(options, bounds());
  }

  Outcome run(uint32_t frameLimit) {
    uint32_t frames = 0;
    while (glfwWindowShouldClose(desktop_.window()) == GLFW_FALSE && (frameLimit == 0 || frames < frameLimit)) {
      glfwPollEvents();
      if (!fitCameraToWindow()) {
        glfwWaitEvents();
        continue;
      }
      followFiles();
      takeInput();
      if (swapchain_.present(renderer_, frame_, Interface::record)) ++frames;
    }
    renderer_.finish();
    return {gpu_.name(), frames, renderer_.stats(), gpu_.takeMessages(), models_.sourceTriangles()};
  }

 private:
  [[nodiscard]] Bounds bounds() const { return models_.empty() ? Bounds{{-1, -1, -1}, {1, 1, 1}} : renderer_.bounds(); }
  void frameAll() { look_ = frameBounds(bounds(), look_.widthPx, look_.heightPx); }

  void show(std::string message) {
    say(message);
    message_ = std::move(message);
  }

  void open(std::span<const std::filesystem::path> files) {
    models_.open(files);
    message_ = models_.empty() ? "Drop a .vgeo file on this window." : "";
    glfwSetWindowTitle(desktop_.window(), (models_.empty() ? "vgview" : models_.names() + " - vgview").c_str());
  }

  /// False while the window is minimised.
  bool fitCameraToWindow() {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(desktop_.window(), &width, &height);
    look_.widthPx = std::min<uint32_t>(width, kMaxViewportPx);
    look_.heightPx = std::min<uint32_t>(height, kMaxViewportPx);
    return width > 0 && height > 0;
  }

  void followFiles() {
    if (const std::vector<std::filesystem::path> dropped = desktop_.takeDropped(); !dropped.empty()) {
      try {
        open(dropped);
        frameAll();
      } catch (const RenderError& error) {
        show(error.what());
      }
    }
    for (std::string& line : models_.reloadChanged()) show(std::move(line));
    for (const std::string& warning : renderer_.takeWarnings()) show("warning: " + warning);
  }

  void takeInput() {
    Interface::beginFrame();
    if (!ImGui::GetIO().WantCaptureKeyboard) {
      if (ImGui::IsKeyPressed(ImGuiKey_F)) frameAll();
      if (ImGui::IsKeyPressed(ImGuiKey_Escape)) glfwSetWindowShouldClose(desktop_.window(), GLFW_TRUE);
    }
    steerCamera(look_);
    frame_.selection.camera = makeCamera(look_);
    showPanel(frame_, renderer_.stats(), gpu_, message_);
    ImGui::Render();
  }

  Desktop desktop_;
  Gpu gpu_;
  Renderer renderer_;
  Swapchain swapchain_;
  Interface interface_;
  Models models_;
  FrameSettings frame_;
  LookAt look_;
  std::string message_;
};

}  // namespace

Outcome runWindow(const Options& options) { return Window(options).run(options.frames); }

}  // namespace vgeo::viewer
