#pragma once

#include "gpu_queue.h"

/* Needs the device's context. */
[[nodiscard]] gpu_error *recording_launch(gpu_recording *recording, void *stream);
