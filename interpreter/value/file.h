// Whole files in and out, with errors that name the file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

// The size of the largest file that is read, for the whole process.
int64_t& fileSizeLimit();

// "-" is standard input.
std::string readFile(const std::string& path);

// A reader sees the old contents or the new, never a part. Missing folders are made.
void writeFile(const std::string& path, std::string_view contents);

// Text without the byte-order mark that some editors put first.
std::string_view withoutByteOrderMark(std::string_view text);

}  // namespace assay
