#include "host/formats/pictures/video.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"
#include "host/base/log.hpp"
#include "host/base/names.hpp"
#include "host/base/process.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {

struct VideoFormat {
  std::string name;
  std::string_view filter;
  std::vector<std::string_view> encoders;  ///< with their options, the best first
  std::string_view options;
};

namespace {

constexpr std::uint64_t shortest_video_side = 600;  // of the longer side
constexpr std::uint64_t longest_video_side = 4096;

const VideoFormat& video_format(const std::filesystem::path& path) {
  // Players want colour at half the resolution, and therefore even sides.
  constexpr std::string_view yuv =
      "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,"
      "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
  static const std::vector<std::string_view> h264{"libx264 -preset veryfast -crf 18",
                                                  "libopenh264 -b:v 12M", "mpeg4 -q:v 2"};
  static const std::vector<VideoFormat> formats{
      {".mp4", yuv, h264, "-movflags +faststart"},
      {".mkv", yuv, h264},
      {".mov", yuv, h264},
      {".avi", yuv, h264},
      {".webm", yuv, {"libvpx-vp9 -crf 24 -b:v 0 -deadline realtime -cpu-used 6"}},
      {".gif",
       "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
       {"gif"}}};
  if (const auto index = index_of(formats, lower_case(path.extension().string()))) {
    return formats[*index];
  }
  throw bad_input(fmt::format("cannot write the video {}: its name must end in one of {}",
                              path.string(), join(names_of(formats))));
}

std::string_view encoder_name(std::string_view encoder) { return take_word(encoder); }

std::string scaling_filter(std::uint64_t width, std::uint64_t height) {
  const std::uint64_t side = std::max(width, height);
  if (side > longest_video_side) {
    const auto shrunk = [side](std::uint64_t length) {
      return std::max<std::uint64_t>(length * longest_video_side / side, 1);
    };
    return fmt::format("scale={}:{}:flags=area", shrunk(width), shrunk(height));
  }
  // With an even factor, no cell shares its colour with a neighbour.
  const std::uint64_t factor =
      side >= shortest_video_side ? 1 : (shortest_video_side + 2 * side - 1) / (2 * side) * 2;
  return fmt::format("scale={}:{}:flags=neighbor", width * factor, height * factor);
}

}  // namespace

struct VideoWriter::Encoder {
  Encoder(const std::filesystem::path& path, int frames_per_second)
      : format(video_format(path)), file(path), rate(frames_per_second) {
    if (!find_program("ffmpeg")) throw problem("ffmpeg is not installed");
    // Some distributions leave libx264 out, for its patents.
    const std::string listed = run_process({{"ffmpeg", "-encoders"}}, Seconds(60)).output;
    const auto found = std::ranges::find_if(format.encoders, [&](std::string_view encoder) {
      return listed.find(fmt::format(" {} ", encoder_name(encoder))) != std::string::npos;
    });
    const std::string lack = fmt::format("this ffmpeg lacks {}", encoder_name(format.encoders[0]));
    if (found == format.encoders.end()) throw problem(lack);
    codec = *found;
    if (found != format.encoders.begin())
      note(fmt::format("{}, so the video is encoded by {}", lack, encoder_name(codec)));
  }

  void start(const Picture& frame) {
    width = frame.width;
    height = frame.height;
    const std::string options = fmt::format(
        "ffmpeg -v error -xerror -y -f rawvideo -pixel_format rgb24 -video_size {}x{} "
        "-framerate {} -i pipe:0 -vf {},{} -c:v {} {}",
        width, height, rate, scaling_filter(width, height), format.filter, codec, format.options);
    Command command{.outlasts_signals = true};
    for (std::string_view rest = trim(options); !rest.empty();) {
      command.arguments.emplace_back(take_word(rest));
    }
    // The prefix keeps a name such as "-x.mp4" or "rtp:x.mp4" a name.
    command.arguments.push_back("file:" + file.temporary_path().string());
    ffmpeg.emplace(command);
  }

  [[nodiscard]] Error problem(std::string_view cause) const {
    return failure(fmt::format("cannot write the video {}: {}", file.path().string(), cause));
  }

  void finish(bool took_every_frame) {
    const ProcessResult result = ffmpeg->finish(Seconds(600));
    ffmpeg.reset();
    ended = true;
    // ffmpeg can report a failed write and still exit with 0.
    const std::string_view errors = trim(result.errors);
    if (took_every_frame && result.succeeded() && errors.empty()) return;
    throw problem(
        fmt::format("ffmpeg {}: {}", result.ending(), errors.substr(0, errors.find('\n'))));
  }

  const VideoFormat& format;
  AtomicFile file;
  int rate;
  std::string_view codec;
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  bool ended = false;
  std::optional<ChildProcess> ffmpeg;  // after the file, so that it stops before that is removed
};

VideoWriter::VideoWriter(const std::filesystem::path& path, int frames_per_second)
    : encoder_(std::make_unique<Encoder>(path, frames_per_second)) {}

VideoWriter::~VideoWriter() = default;

void VideoWriter::add(const Picture& frame) {
  Encoder& encoder = *encoder_;
  if (encoder.ended) throw encoder.problem("ffmpeg has stopped");
  if (frame.rgb.empty()) throw encoder.problem("a frame is empty");
  if (!encoder.ffmpeg) encoder.start(frame);
  if (frame.width != encoder.width || frame.height != encoder.height) {
    throw encoder.problem("its frames differ in size");
  }
  const std::string_view bytes(reinterpret_cast<const char*>(frame.rgb.data()), frame.rgb.size());
  if (!encoder.ffmpeg->write(bytes)) encoder.finish(false);
}

void VideoWriter::commit() {
  if (!encoder_->ffmpeg) throw encoder_->problem("it has no frames");
  encoder_->finish(true);
  encoder_->file.commit();
}

}  // namespace tessera::host
