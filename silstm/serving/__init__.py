"""The HTTP server (`server`, which needs the serve extra) and Ray Data (`cluster`, the ray extra).

Neither is imported here, so that each works without the other's packages.
"""

import os

# ONNX Runtime's own builds report usage to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
