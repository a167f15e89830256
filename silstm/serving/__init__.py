"""The HTTP server (`server`, which needs the serve extra) and Ray Data (`cluster`, the ray extra).

Neither is imported here, so that each works without the other's packages.
"""
