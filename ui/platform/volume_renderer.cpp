#include "ui/platform/volume_renderer.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/base/error.hpp"
#include "ui/platform/imgui_compat.hpp"

namespace tessera::ui {
namespace {

constexpr const char* covering_triangle = R"(#version 330 core
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
)";

constexpr const char* ray_caster = R"(#version 330 core
uniform sampler3D voxels;
uniform sampler2D colors;
uniform mat3 axes;
uniform vec3 half_size;
uniform vec2 centre;
uniform float unit, eye_distance, level;
uniform bool is_cloud, is_smooth;
out vec4 result;

vec3 share_of(vec3 place) { return place / (2.0 * half_size) + 0.5; }
float density(vec3 place) { return textureLod(voxels, share_of(place), 0.0).r; }
vec3 palette(float share) { return texelFetch(colors, ivec2(share * 255.0 + 0.5, 0), 0).rgb; }
vec3 own_color(vec3 place) {
  ivec3 counts = textureSize(voxels, 0);
  return palette(texelFetch(voxels, clamp(ivec3(share_of(place) * vec3(counts)), ivec3(0), counts - 1), 0).g);
}

void main() {
  vec3 eye = -eye_distance * axes[2];
  vec3 ray = normalize(axes * vec3((gl_FragCoord.xy - centre) * unit, eye_distance));
  vec3 entries = (-sign(ray) * half_size - eye) / ray;
  vec3 exits = (sign(ray) * half_size - eye) / ray;
  float near = max(entries.x, max(entries.y, entries.z));
  float far = min(exits.x, min(exits.y, exits.z));
  result = vec4(0);
  if (!(near < far)) return;
  float cell = 2.0 * half_size.x / float(textureSize(voxels, 0).x);

  if (is_cloud) {
    for (float along = near + cell / 2.0; along < far && result.a < 0.97; along += cell) {
      vec3 place = eye + along * ray;
      float here = density(place);
      float opacity = 1.0 - exp(-16.0 * cell * smoothstep(level - 0.25, level + 0.35, here));
      vec3 color = is_smooth ? palette(here) : own_color(place);
      result += (1.0 - result.a) * opacity * vec4(color, 1);
    }
    result.rgb /= max(result.a, 1e-4);
    return;
  }

  float along = near;
  float before = 0.0;
  float here = density(eye + along * ray);
  while (here < level && along < far) {
    before = here;
    along += cell;
    here = density(eye + min(along, far) * ray);
  }
  if (here < level) return;
  vec3 normal = -sign(ray) * step(near, entries);
  if (along > near) along -= cell * (here - level) / (here - before);
  vec3 place = eye + along * ray;
  if (along > near) {
    vec2 by = vec2(cell, 0);
    normal = vec3(density(place - by.xyy) - density(place + by.xyy),
                  density(place - by.yxy) - density(place + by.yxy),
                  density(place - by.yyx) - density(place + by.yyx)) - 1e-4 * ray;
  }
  normal = normalize(normal);
  vec3 color = is_smooth ? palette(along > near ? level : here) : own_color(place - 0.45 * cell * normal);
  vec3 light = normalize(axes * vec3(-0.4, -0.6, -0.7));
  float lit = 0.42 + 0.72 * max(dot(normal, light), 0.0);
  float gleam = 0.25 * pow(max(dot(normal, normalize(light - ray)), 0.0), 24.0);
  float haze = mix(1.0, 0.45, smoothstep(0.0, 0.9, along - near));
  result = vec4((color * lit + (along > near ? gleam : 0.0)) * haze, 1);
}
)";

unsigned linked_program() {
  const GLuint program = glCreateProgram();
  char complaint[512] = "";
  for (const auto& [kind, source] : {std::pair(GL_VERTEX_SHADER, covering_triangle),
                                     std::pair(GL_FRAGMENT_SHADER, ray_caster)}) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glGetShaderInfoLog(shader, sizeof complaint, nullptr, complaint);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  glDeleteProgram(program);
  throw host::failure(std::string("This display cannot draw a volume: ") + complaint);
}

unsigned blending_texture(GLenum kind) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(kind, name);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    glTexParameteri(kind, wrap, GL_CLAMP_TO_EDGE);
  glTexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(kind, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  return name;
}

}  // namespace

ImVec2 VolumeLook::project(const Orbit::Direction& point) const {
  const auto along = [&, axes = orbit.axes()](int axis) {
    return std::inner_product(point.begin(), point.end(), axes.at(axis).begin(), 0.0F);
  };
  const float factor = pixels_per_unit() * eye_distance / (eye_distance + along(2));
  return {width / 2 + along(0) * factor, height / 2 + along(1) * factor};
}

VolumeRenderer::VolumeRenderer()
    : program_(linked_program()),
      voxels_(blending_texture(GL_TEXTURE_3D)),
      colors_(blending_texture(GL_TEXTURE_2D)),
      whole_{blending_texture(GL_TEXTURE_2D)},
      unfinished_{blending_texture(GL_TEXTURE_2D)} {
  glGenVertexArrays(1, &vertices_);
  glGenFramebuffers(1, &framebuffer_);
}

VolumeRenderer::~VolumeRenderer() {
  const GLuint textures[] = {voxels_, colors_, whole_.texture, unfinished_.texture};
  glDeleteTextures(std::size(textures), textures);
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteVertexArrays(1, &vertices_);
  glDeleteProgram(program_);
}

void VolumeRenderer::upload(const Voxels& voxels, const host::View& view) {
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glBindTexture(GL_TEXTURE_3D, voxels_);
  glTexImage3D(GL_TEXTURE_3D, 0, GL_RG8, view.pixels_x, view.pixels_y, view.pixels_z, 0, GL_RG,
               GL_UNSIGNED_BYTE, voxels.bytes.data());
  glBindTexture(GL_TEXTURE_2D, colors_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, voxels.colors.size(), 1, 0, GL_BGRA,
               GL_UNSIGNED_INT_8_8_8_8_REV, voxels.colors.data());
  is_smooth_ = voxels.is_smooth;
}

void VolumeRenderer::begin(const VolumeLook& look, float coarseness) {
  unfinished_.width = static_cast<int>(std::ceil(look.width / coarseness));
  unfinished_.height = static_cast<int>(std::ceil(look.height / coarseness));
  rows_done_ = 0;
  glBindTexture(GL_TEXTURE_2D, unfinished_.texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, unfinished_.width, unfinished_.height, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, nullptr);

  const auto uniform = [this](const char* name) { return glGetUniformLocation(program_, name); };
  glUseProgram(program_);
  glUniform1i(uniform("colors"), 1);
  glUniformMatrix3fv(uniform("axes"), 1, GL_FALSE, look.orbit.axes().front().data());
  glUniform3fv(uniform("half_size"), 1, look.half_size.data());
  // A little off the middle, so that no ray runs exactly along a face.
  glUniform2f(uniform("centre"), unfinished_.width / 2.0F + 0.01F,
              unfinished_.height / 2.0F + 0.01F);
  glUniform1f(uniform("unit"), look.width / unfinished_.width / look.pixels_per_unit());
  glUniform1f(uniform("eye_distance"), VolumeLook::eye_distance);
  glUniform1f(uniform("level"), std::clamp(look.level, 0.004F, 0.996F));
  glUniform1i(uniform("is_cloud"), look.is_cloud ? 1 : 0);
  glUniform1i(uniform("is_smooth"), is_smooth_ ? 1 : 0);
}

bool VolumeRenderer::draw(double pixels) {
  constexpr double fewest_rows = 4;
  const auto rows = static_cast<int>(std::min<double>(
      std::max(fewest_rows, pixels / unfinished_.width), unfinished_.height - rows_done_));
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, unfinished_.texture,
                         0);
  glViewport(0, rows_done_, unfinished_.width, rows);
  glUseProgram(program_);
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, colors_);
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_3D, voxels_);
  glBindVertexArray(vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glFinish();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  rows_done_ += rows;
  if (rows_done_ < unfinished_.height) return false;
  std::swap(whole_, unfinished_);
  return true;
}

ImTextureID VolumeRenderer::id() const { return compat::texture_id(whole_.texture); }

host::Picture VolumeRenderer::picture(uint32_t ground) const {
  std::vector<uint8_t> rgba(4 * whole_.width * whole_.height);
  glBindTexture(GL_TEXTURE_2D, whole_.texture);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data());
  host::Picture picture{static_cast<uint64_t>(whole_.width), static_cast<uint64_t>(whole_.height)};
  for (size_t at = 0; at < rgba.size(); at += 4) {
    for (int channel = 0; channel < 3; ++channel) {
      const uint32_t behind = ground >> (16 - 8 * channel) & 255;
      picture.rgb.push_back((rgba[at + channel] * rgba[at + 3] + behind * (255 - rgba[at + 3])) /
                            255);
    }
  }
  return picture;
}

}  // namespace tessera::ui
