"""The HTTP server (`server`, which needs the serve extra) and Ray Data (`cluster`, the ray extra).

Nothing is imported here, so that each part works without the other's packages.
"""
