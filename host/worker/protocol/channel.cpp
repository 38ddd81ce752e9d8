#include "host/worker/protocol/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cmath>
#include <cstring>

namespace tessera::host {
namespace {

constexpr int socket_buffer_bytes = 4 << 20;

struct PacketHeader {
  uint64_t body_bytes = 0;
  uint64_t pixel_bytes = 0;
};

/// A header, with room for a file descriptor to travel beside it.
struct Envelope {
  Envelope() {
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  PacketHeader header;
  iovec part{&header, sizeof header};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
  msghdr message{};
};

template <typename Call>
ssize_t despite_signals(Call call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

bool send_packet(int socket, const Packet& packet) {
  Envelope envelope;
  envelope.header = {packet.body.size(), packet.pixels.size()};
  if (packet.file) {
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    const int descriptor = packet.file->get();
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  } else {
    envelope.message.msg_controllen = 0;
  }
  const auto put = [socket](std::span<const uint8_t> rest) {
    return ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
  };
  return despite_signals([&] { return sendmsg(socket, &envelope.message, MSG_NOSIGNAL); }) ==
             sizeof(PacketHeader) &&
         move_all(std::span(packet.body), put) && move_all(std::span(packet.pixels), put);
}

}  // namespace

Channel::Channel(FileHandle socket) : socket_(std::move(socket)) {
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDBUF, &socket_buffer_bytes, sizeof(int));
  sender_ = std::thread([this] { send_queued(); });
}

Channel::~Channel() {
  close();
  sender_.join();
}

void Channel::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  shutdown(socket_.get(), SHUT_RDWR);
  changed_.notify_all();
}

void Channel::enqueue(std::function<Packet()> make) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  queue_.push_back(std::move(make));
  changed_.notify_all();
}

void Channel::drain(size_t backlog) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || queue_.size() <= backlog; });
}

void Channel::send_queued() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
    if (closed_) return;
    const std::function<Packet()> make = std::move(queue_.front());
    lock.unlock();
    const bool sent = send_packet(socket_.get(), make());
    lock.lock();
    queue_.pop_front();
    closed_ |= !sent;
    changed_.notify_all();
  }
}

bool Channel::wait(std::optional<Seconds> patience) const {
  pollfd readable{socket_.get(), POLLIN, 0};
  const int milliseconds =
      patience ? static_cast<int>(std::ceil(std::max(0.0, patience->count()) * 1e3)) : -1;
  return poll(&readable, 1, milliseconds) > 0;
}

std::optional<Packet> Channel::receive() {
  const int socket = socket_.get();
  Envelope envelope;
  const ssize_t received = despite_signals(
      [&] { return recvmsg(socket, &envelope.message, MSG_WAITALL | MSG_CMSG_CLOEXEC); });
  if (received != sizeof(PacketHeader)) return std::nullopt;

  Packet packet;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.message)) {
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    packet.file = std::make_shared<FileHandle>(descriptor);
  }
  packet.body.resize(envelope.header.body_bytes);
  packet.pixels.resize(envelope.header.pixel_bytes);
  const auto get = [socket](std::span<uint8_t> rest) {
    return recv(socket, rest.data(), rest.size(), 0);
  };
  if (!move_all(std::span(packet.body), get) || !move_all(std::span(packet.pixels), get)) {
    return std::nullopt;
  }
  return packet;
}

}  // namespace tessera::host
