#include "ui/platform/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "host/base/error.hpp"

namespace tessera::ui {
namespace {

host::Error no_window(const char* what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  return host::failure(fmt::format(
      "cannot open a window: {} ({}). `tessera run MODEL --out DIR` needs no display, and writes "
      "pictures and numbers to DIR",
      what, cause != nullptr ? cause : "no cause is given"));
}

struct Screen {
  int width = 1280;
  int height = 720;
  float scale = 1;
  float pixels_per_point = 1;  ///< GLFW sizes windows in points
};

bool is_wayland() {
#ifdef GLFW_PLATFORM_WAYLAND
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else  // before 3.4, each platform has a library of its own
  return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

Screen primary_screen() {
  Screen screen;
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return screen;
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
  glfwGetMonitorContentScale(monitor, &screen.scale, nullptr);
  if (is_wayland()) screen.pixels_per_point = std::max(1.0F, screen.scale);
  // X11 often says nothing of a dense screen.
  if (screen.scale <= 1 && screen.height >= 2000) screen.scale = 2;
  screen.scale = std::max(1.0F, std::round(screen.scale * 4) / 4);
  return screen;
}

int first_size(int screen, float scale, int least) {
  return std::min(screen, std::max(static_cast<int>(least * scale), screen * 85 / 100));
}

}  // namespace

struct Window::Library {
  Library() {
    if (glfwInit() == GLFW_FALSE) throw no_window("there is no display");
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { glfwTerminate(); }
};

Window::Window(uint32_t width, uint32_t height, double scale)
    : library_(std::make_unique<Library>()) {
  const Screen screen = primary_screen();
  scale_ = scale > 0 ? static_cast<float>(scale) : screen.scale;
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "Tessera");
  const auto points = [&](int pixels) {
    return static_cast<int>(pixels / screen.pixels_per_point);
  };
  window_ = glfwCreateWindow(points(width > 0 ? width : first_size(screen.width, scale_, 1280)),
                             points(height > 0 ? height : first_size(screen.height, scale_, 720)),
                             "Tessera", nullptr, nullptr);
  if (window_ == nullptr) throw no_window("this display has no OpenGL 3.3");
  glfwSetWindowSizeLimits(window_, points(960), points(540), GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigInputTextCursorBlink = false;  // so that a window at rest draws nothing
  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  ImGui_ImplOpenGL3_CreateDeviceObjects();
  input_ = std::make_unique<InputQueue>(window_);
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Window::wake() { glfwPostEmptyEvent(); }

void Window::wait(host::Seconds patience) {
  if (patience.count() > 0) return glfwWaitEventsTimeout(patience.count());
  glfwPollEvents();
}

bool Window::is_closing() const { return glfwWindowShouldClose(window_) != 0; }

bool Window::is_hidden() const { return glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != 0; }

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

FrameInput Window::begin_frame() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  const float pixels_per_point = io.DisplayFramebufferScale.x;
  io.DisplaySize = {io.DisplaySize.x * pixels_per_point, io.DisplaySize.y * pixels_per_point};
  io.DisplayFramebufferScale = {1, 1};
  FrameInput input = input_->feed_frame(pixels_per_point);
  ImGui::NewFrame();
  return input;
}

void Window::end_frame(ImU32 background) {
  ImGui::Render();
  const ImVec4 color = ImGui::ColorConvertU32ToFloat4(background);
  glClearColor(color.x, color.y, color.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

}  // namespace tessera::ui
