#pragma once

#include <aunar/error.hpp>
#include <aunar/function_ref.hpp>

#include <gtest/gtest.h>

#include <string_view>

/// Whether `call` throws an `Error` with this code, and a message that holds `words`.
inline testing::AssertionResult refuses(aunar::ErrorCode code, std::string_view words,
                                        aunar::FunctionRef<void()> call) {
  try {
    call();
  } catch (const aunar::Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}
