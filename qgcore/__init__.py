"""Question generation. The public API is in `qgcore.generation`."""

import os

# Libraries read these when they are imported, so they are set before anything else runs.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DVC_NO_ANALYTICS", "1")
