#pragma once

#include "faro/box_partitioner.hpp"
#include "faro/context.hpp"
#include "faro/core/words.hpp"
#include "faro/dataset.hpp"
#include "faro/frame/arrow_abi.hpp"
#include "faro/frame/data_frame.hpp"
#include "faro/range_partitioner.hpp"
