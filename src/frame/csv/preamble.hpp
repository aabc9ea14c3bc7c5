#pragma once

#include "frame/csv/sample.hpp"

// Skips what stands above a table. Whatever is skipped must plainly not be data.

namespace faro::detail {

/// The rows from the first that is no comment. A line that starts with # stays if it is the header, or data.
SampleSpan withoutComments(const Sample& sample, SampleSpan rows);
/// The rows from the first that is no title or note.
SampleSpan withoutTitles(const Sample& sample, SampleSpan rows);

}  // namespace faro::detail
