#pragma once

#include "command.hpp"

// Each function is defined by the file of the same name, and listed in main.cpp.

namespace aunar::cli {}  // namespace aunar::cli
