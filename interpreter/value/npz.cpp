// A .npz file is a zip archive of .npy files. Its directory stands at the end, and says where each is.
#include <cstring>
#include <set>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringRef.h>
#include <zlib.h>

#include "interpreter/value/archive.h"
#include "interpreter/value/file.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

constexpr uint64_t kInExtraField = 0xFFFFFFFF;
constexpr uint64_t kStored = 0;
constexpr uint64_t kDeflated = 8;
constexpr uint64_t kMostDeflateRatio = 1032;
constexpr const char* kDamaged = "the .npz archive is cut short or damaged";

std::string_view part(std::string_view bytes, uint64_t at, uint64_t size) {
  verify(at <= bytes.size() && size <= bytes.size() - at, kDamaged);
  return bytes.substr(at, size);
}

uint64_t number(std::string_view bytes, uint64_t at, size_t width) {
  uint64_t value = 0;
  std::memcpy(&value, part(bytes, at, width).data(), width);
  return value;
}

// What follows `at`, which must start with the signature.
std::string_view record(std::string_view bytes, uint64_t at, std::string_view signature) {
  verify(part(bytes, at, signature.size()) == signature, kDamaged);
  return bytes.substr(at);
}

std::string_view directoryOf(std::string_view archive) {
  const size_t at = archive.rfind("PK\5\6");
  const std::string_view end = record(archive, at, "PK\5\6");
  constexpr size_t kLocatorBytes = 20;
  if (at < kLocatorBytes || !archive.substr(at - kLocatorBytes).starts_with("PK\6\7"))
    return part(archive, number(end, 16, 4), number(end, 12, 4));
  const std::string_view wide = record(archive, number(archive, at - kLocatorBytes + 8, 8), "PK\6\6");
  return part(archive, number(wide, 48, 8), number(wide, 40, 8));
}

struct Member {
  llvm::StringRef name;
  bool isEncrypted;
  uint64_t method;
  uint64_t checksum;
  uint64_t size;
  uint64_t storedSize;
  uint64_t offset;
};

Member takeMember(std::string_view& directory) {
  const std::string_view entry = record(directory, 0, "PK\1\2");
  constexpr size_t kFixedBytes = 46;
  Member member{.name = part(entry, kFixedBytes, number(entry, 28, 2)),
                .isEncrypted = (number(entry, 8, 2) & 1) != 0,
                .method = number(entry, 10, 2),
                .checksum = number(entry, 16, 4),
                .size = number(entry, 24, 4),
                .storedSize = number(entry, 20, 4),
                .offset = number(entry, 42, 4)};
  const std::string_view extras = part(entry, kFixedBytes + member.name.size(), number(entry, 30, 2));
  directory.remove_prefix(
      part(entry, 0, kFixedBytes + member.name.size() + extras.size() + number(entry, 32, 2)).size());
  // The extra field 1 has those of these numbers that need 64 bits.
  for (size_t at = 0; at + 4 <= extras.size(); at += 4 + number(extras, at + 2, 2)) {
    if (number(extras, at, 2) != 1) continue;
    for (size_t next = at + 4; uint64_t* value : {&member.size, &member.storedSize, &member.offset}) {
      if (*value == kInExtraField) *value = number(extras, std::exchange(next, next + 8), 8);
    }
  }
  return member;
}

std::string inflated(std::string_view stored, uint64_t size) {
  verify(size / kMostDeflateRatio <= stored.size(), kDamaged);
  std::string bytes(size, '\0');
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const llvm::scope_exit end([&] { inflateEnd(&stream); });
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data()));
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  int status = Z_OK;
  while (status == Z_OK) {  // zlib counts what is left in 32 bits
    stream.avail_in = std::min<uint64_t>(stored.size() - stream.total_in, UINT32_MAX);
    stream.avail_out = std::min<uint64_t>(size - stream.total_out, UINT32_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  verify(status == Z_STREAM_END && stream.total_out == size, kDamaged);
  return bytes;
}

Tensor decodeMember(std::string_view archive, const Member& member) try {
  verify(!member.isEncrypted, "it is encrypted");
  verify(member.method == kStored || member.method == kDeflated, "it is compressed by method ", member.method,
         "; save the archive with numpy.savez or numpy.savez_compressed");
  const std::string_view local = record(archive, member.offset, "PK\3\4");
  const std::string_view stored = part(local, 30 + number(local, 26, 2) + number(local, 28, 2), member.storedSize);
  const std::string unpacked = member.method == kStored ? "" : inflated(stored, member.size);
  const std::string_view bytes = member.method == kStored ? stored : unpacked;
  verify(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) == member.checksum,
         "its checksum is wrong, so the archive is damaged");
  return decodeNpy(bytes);
} catch (Error& error) {
  error.message = concat("in ", quoted(std::string_view(member.name)), ": ", error.message);
  throw;
}

}  // namespace

NamedTensors decodeNpz(std::string_view bytes) {
  std::vector<Member> members;
  auto room = static_cast<uint64_t>(fileSizeLimit());
  for (std::string_view directory = directoryOf(bytes); !directory.empty();) {
    const Member member = takeMember(directory);
    // What an archiver adds when a folder is packed.
    if (member.name.ends_with("/") || member.name.starts_with("__MACOSX/")) continue;
    verify(!member.name.ends_with("data.pkl"), "this is a PyTorch file; save the tensors as .npz or safetensors");
    const uint64_t size = std::max(member.size, member.storedSize);
    if (size > room) {
      throwError(ErrorKind::limit,
                 {"the archive's arrays exceed the limit of ", fileSizeLimit(), " bytes (--max-file-bytes)"});
    }
    room -= size;
    members.push_back(member);
  }
  NamedTensors arrays;
  std::set<llvm::StringRef> names;
  for (const Member& member : members) {
    llvm::StringRef name = member.name;
    name.consume_back(".npy");
    verify(names.insert(name).second, "the archive has two arrays named ", quoted(std::string_view(name)));
    arrays.push_back({name.str(), decodeMember(bytes, member)});
  }
  return arrays;
}

}  // namespace assay
