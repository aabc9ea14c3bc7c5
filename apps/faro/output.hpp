#pragma once

#include <faro/faro.hpp>

#include "settings.hpp"

/// Prints a result, or writes it where and as the settings say.
void write(const faro::DataFrame& frame, const Settings& settings);
